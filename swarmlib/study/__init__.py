"""What notebooks are made of: repeated runs, tables, plots, claims and the results folder."""

from ..rounding import denoised
from . import animate, measures, plots
from .claims.evidence import Evidence, Undecided
from .claims.statistics import Check, difference, lead, minimum, parts, share
from .comparison.compare import compare
from .comparison.report import Comparison
from .comparison.statistics import friedman
from .curves import at_iteration, curves, first_within
from .explorer import explore
from .formats import as_latex
from .notebook import Study
from .reports import own_table
from .reports.answer import SCALES, answer
from .reports.survival import Survival
from .reports.sweep_report import SweepReport
from .reports.table_report import TableReport
from .rivals import Restarts
from .runs import ablations, join, optimizer_runs, repeat
from .tables import dataset_table, gains, grid, medians, relative, summary
from .text import say, source
