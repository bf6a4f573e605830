"""What the estimators share: checks, the frame, labels by the rule of `predict`, and running a swarm."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from ..optimize import Swarm, get_optimizer
from ..settings import check_settings
from .core.points import Points
from .starts import swarm_start

MAX_CELLS = 500_000_000  # rows times features, and rows times clusters: 4 GB as one array
FLOATS = [np.float64, np.float32]  # taken without converting them first


class Clusterer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """A subclass is a dataclass of settings with `_find_centres` and `_describe`."""

    if TYPE_CHECKING:  # settings are declared by the subclasses

        def __getattr__(self, name: str) -> Any: ...

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Cluster the rows of X. `y` is ignored."""
        return self._fit(Points(self._checked(X, np.float64)))

    def _checked(self, X: ArrayLike, dtype: Any) -> np.ndarray:
        check_settings(self)
        if np.prod(getattr(X, "shape", 0), dtype=float) > MAX_CELLS:
            raise ValueError(f"X has more than {MAX_CELLS:,} values, which is past the limit.")
        return validate_data(self, X, dtype=dtype)

    def _fit(self, points: Points) -> Self:
        self.best_start_ = "own"
        centres = self._find_centres(points, np.random.default_rng(self.random_state))
        self._frame, self.cluster_centers_ = points.frame, points.frame.outward(centres)
        self._describe(points, self._centres())  # from the published centres, so that all results agree
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The nearest centre of each row."""
        return self._points(X).nearest(self._centres())[0]

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The distance from each row to each centre."""
        distances = cdist(self._points(X).rows, self._centres()) * self._frame.unit
        return distances.astype(np.float32) if np.asarray(X).dtype == np.float32 else distances

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def score(self, X: ArrayLike, y: Any = None) -> float:
        """Minus the squared error of X, as for scikit-learn's KMeans. It favours more clusters."""
        points = self._points(X)
        return -float(points.in_squared_units(points.sse(self._centres()[None])[0]))

    def _find_centres(self, points: Points, rng: np.random.Generator) -> np.ndarray:
        raise NotImplementedError

    def _describe(self, points: Points, centres: np.ndarray) -> None:
        self._keep_labels(points, *points.nearest(centres))

    def _keep_labels(self, points: Points, labels: np.ndarray, squared: np.ndarray) -> None:
        self.labels_ = labels
        self.objective_ = self.inertia_ = float(points.in_squared_units((points.weights * squared).sum()))

    def _points(self, X: ArrayLike) -> Points:
        check_is_fitted(self, "cluster_centers_")
        return Points(validate_data(self, X, dtype=FLOATS, reset=False), self._frame)

    def _centres(self) -> np.ndarray:
        return self._frame.inward(self.cluster_centers_)

    def _cluster_count(self, points: Points) -> int:
        """`n_clusters`, checked against the data and `init`, and lowered if too few rows differ."""
        k, init = int(self.n_clusters), getattr(self, "init", "")
        if k > points.n:
            raise ValueError(f"n_clusters={k} is more than the number of rows, n_samples={points.n}.")
        if not isinstance(init, str) and (np.shape(init) != (k, points.d) or not np.isfinite(init).all()):
            raise ValueError(
                f"init must hold finite centres of shape ({k}, {points.d}); got {np.shape(init)}."
            )
        if (distinct := points.distinct(k)) < k:
            message = f"X has only {distinct} distinct rows, so {distinct} clusters are fitted, not {k}."
            warnings.warn(message, ConvergenceWarning, stacklevel=5)
        return distinct

    def _is_auto(self) -> bool:
        return isinstance(self.init, str) and self.init == "auto"

    def _own_init(self, papers: str) -> Any:
        """Under "auto" a method starts as its paper does, unless no local method follows to mend that."""
        if self._is_auto():
            return papers if getattr(self, "polish", True) else "k-means++"
        return self.init

    def _contested(self, local: Any, model: Any, k: int, rng: np.random.Generator) -> Any:
        """The method's own result or, under `init="auto"`, the best of that and other starts."""
        from .contest import Contest  # which builds on the estimators

        if self._is_auto():
            self.best_start_, model = Contest(local, model, k, rng).run()
        return model

    @contextmanager
    def _progress(self, total: float | None = None) -> Iterator[Callable[[], Any]]:
        """Yield a function to call once per iteration; it moves a bar if `verbose` is set."""
        if not self.verbose:
            yield lambda: None
            return
        from tqdm.auto import tqdm  # a widget in JupyterLab

        with tqdm(desc=type(self).__name__, total=total) as bar:
            yield bar.update


class SwarmClusterer(Clusterer):
    """A clusterer with `optimizer`, `pop_size`, `max_iter` and `max_evals`."""

    def set_params(self, **params: Any) -> Self:
        optimizer = params.get("optimizer", self.optimizer)
        if any(name.startswith("optimizer__") for name in params):  # a name has no settings, an object has
            params["optimizer"] = get_optimizer(optimizer)
        return super().set_params(**params)

    def _budget(self, searches: int = 1, **default: int) -> dict[str, int | None]:
        """The limits of one of several searches. `max_evals` is for the whole fit, so they share it."""
        if self.max_iter is None and self.max_evals is None:
            return dict(default)
        if self.max_evals is not None and self.max_evals < searches:
            raise ValueError(f"max_evals must be at least {searches}, the number of searches in this fit.")
        return {"max_iter": self.max_iter, "max_evals": self.max_evals and self.max_evals // searches}

    def _search(
        self,
        func: Callable[[np.ndarray], ArrayLike],
        dim: int,
        budget: dict[str, Any],
        rng: np.random.Generator,
        init: np.ndarray | None = None,
        then: Callable[[Swarm], None] | None = None,
    ) -> Swarm:
        """Minimise over the unit cube."""
        optimizer, cube = get_optimizer(self.optimizer), np.tile([0.0, 1.0], (dim, 1))
        walls: Any = getattr(self, "walls", "reflect")  # a subclass need not offer the choice
        swarm = Swarm(
            func, cube, optimizer, self.pop_size, **budget, random_state=rng, init=init, walls=walls
        )
        with self._progress(swarm.max_iter) as tick:
            while not swarm.done:
                swarm.step(then)
                tick()
        return swarm

    def _search_centres(
        self,
        points: Points,
        k: int,
        fitness: Callable[[np.ndarray], np.ndarray],
        budget: dict[str, Any],
        rng: np.random.Generator,
        then: Callable[[Swarm], None] | None = None,
    ) -> Swarm:
        """Minimise a score of populations of centres, starting from `init`."""
        init = swarm_start(points, k, self._own_init("uniform"), self.pop_size, rng)
        return self._search(lambda x: fitness(points.decode(x)), k * points.d, budget, rng, init, then)

    def _report(self, swarm: Swarm, *others: Swarm) -> None:
        """Keep the history of the winning search, and count the evaluations of all."""
        self.history_, self.history_evaluations_ = np.array(swarm.history), np.array(swarm.history_nfev)
        self.n_iter_, self.n_evaluations_ = swarm.nit, sum(s.nfev for s in {swarm, *others})
