"""Clustering that chooses its own scaling, kind of group and number of groups."""

from .candidates import is_natural
from .estimator import AutoClustering
from .groups import Groups
from .views import scalings
