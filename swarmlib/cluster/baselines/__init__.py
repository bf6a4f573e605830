"""The ordinary methods that the papers build on and compare with."""

from .adaptive_ap import AdaptiveAffinityPropagation
from .fcm import FuzzyCMeans
from .kmeans import PlainKMeans
from .plain_ap import PlainAffinityPropagation
