"""Gaussian-process regression as a scikit-learn estimator."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import exceptions
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils.validation import validate_data

from gpdial import _core
from gpdial._arguments import to_json

Array = NDArray[np.float64]


class NotFittedError(_core.Error, exceptions.NotFittedError):  # type: ignore[misc]
    """Both scikit-learn's `NotFittedError` and a `gpdial.Error`."""


@contextmanager
def _translate_value_errors() -> Iterator[None]:
    """Raises scikit-learn's validation errors as `gpdial.Error`, like all other invalid input."""
    try:
        yield
    except ValueError as error:
        raise _core.Error(str(error)) from error


class Regressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """The settings are those of `gpdial gp fit`. `kernel` is YAML or a dictionary, whose `over` names a data frame's
    columns, or else x0, x1 and so on. `noise` fixes the standard deviation of an observation.
    """

    def __init__(
        self,
        kernel: str | Mapping[str, Any] | None = None,
        *,
        noise: float | None = None,
        restarts: int = 2,
        learn: bool = True,
        normalise: bool = True,
        method: Literal["auto", "exact", "sparse"] = "auto",
        inducing: int = 1000,
        seed: int = 0,
    ) -> None:
        self.kernel = kernel
        self.noise = noise
        self.restarts = restarts
        self.learn = learn
        self.normalise = normalise
        self.method = method
        self.inducing = inducing
        self.seed = seed

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        # Validation overwrites `n_features_in_`, so a failed fit must not leave the previous model in use.
        self.__dict__.pop("_model", None)
        with _translate_value_errors():
            rows, targets = validate_data(self, X, y, dtype=np.float64, order="C", y_numeric=True)
            targets = np.ascontiguousarray(targets, dtype=np.float64)
        names = [str(name) for name in getattr(X, "columns", [])]
        settings = {name: value for name, value in self.get_params().items() if value is not None}
        self._model = _core.Model.fit(rows, targets, names, to_json(settings))
        self.kernel_ = self._model.kernel()
        self.noise_ = self._model.noise()
        self.jitter_ = self._model.jitter()
        self.inducing_points_ = self._model.inducing_points()
        self.log_marginal_likelihood_ = self._model.log_marginal_likelihood()
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _validate_points(self, x: ArrayLike) -> Array:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError("the regressor has not been fitted: call fit first")
        with _translate_value_errors():
            points: Array = validate_data(self, x, reset=False, dtype=np.float64, order="C")
        return points

    @overload
    def predict(self, X: ArrayLike) -> Array: ...
    @overload
    def predict(self, X: ArrayLike, return_std: bool = ..., return_cov: bool = ...) -> Array | tuple[Array, Array]: ...
    def predict(self, X: ArrayLike, return_std: bool = False, return_cov: bool = False) -> Array | tuple[Array, Array]:
        """The mean, with the deviation or else the covariance of the function. Neither includes the noise."""
        points = self._validate_points(X)
        if return_std:
            return self._model.predict(points)[:2]
        return self._model.joint(points) if return_cov else self._model.mean(points)

    def predict_observations(self, X: ArrayLike) -> tuple[Array, Array]:
        """The mean and the deviation of new observations, noise included."""
        points = self._validate_points(X)
        mean, _, deviation = self._model.predict(points)
        return mean, deviation

    def sample_y(self, X: ArrayLike, n_samples: int = 1, random_state: int | None = 0) -> Array:
        """Draws of the function, one to a column."""
        points = self._validate_points(X)
        return self._model.sample(points, n_samples, secrets.randbits(64) if random_state is None else random_state)

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R², which is 1 for a perfect fit and 0 for one as good as the mean."""
        mean = self.predict(X)
        with _translate_value_errors():
            return float(r2_score(y, mean, sample_weight=sample_weight))

    def set_params(self, **settings: object) -> Self:
        with _translate_value_errors():
            super().set_params(**settings)
        return self
