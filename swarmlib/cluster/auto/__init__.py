"""Clustering that chooses its own scaling, kind of group and number of groups."""

from .estimator import AutoClustering
from .groups import Groups
from .rounds import valleys
from .views import scalings
