"""The clustering methods. The estimators for everyday use are exported at the top level of the package."""

from .baselines import PlainAffinityPropagation, PlainKMeans
from .exemplars import useful_box
from .problem import centre_problem
from .starts import mmdp
