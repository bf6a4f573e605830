"""The bundled data sets, and the reader of users' tables."""

from .loading import Dataset, load
from .writing import labelled_csv
