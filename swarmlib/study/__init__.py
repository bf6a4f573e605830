"""What notebooks are made of: repeated runs, tables, plots, claims and the results folder."""

from . import plots
from .baselines import Restarts, differential_evolution
from .checks import Check, compare, correlation, parts, share
from .evidence import Evidence, Undecided
from .notebook import Study
from .runs import ablations, curve_shape, curves, first_within, optimizer_runs, repeat
from .tables import dataset_table, grid, relative, summary
from .text import say, source
