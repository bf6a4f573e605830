"""What notebooks are made of: repeated runs, tables, plots, claims and the results folder."""

from . import plots
from .claims import Check, Evidence, Ledger, Undecided, compare, correlation, parts
from .notebook import Study
from .restarts import Restarts
from .runs import curve_shape, curves, first_within, optimizer_run, repeat
from .tables import dataset_table, grid, summary
from .text import say, source

__all__ = [
    *("Check", "Evidence", "Ledger", "Restarts", "Study", "Undecided", "compare", "correlation"),
    *("curve_shape", "curves", "dataset_table", "first_within", "grid", "optimizer_run", "parts", "plots"),
    *("repeat", "say", "source", "summary"),
]
