import pickle
from collections.abc import Callable

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import gpdial

X = np.random.default_rng(1).uniform(-2, 2, size=(80, 2))
Y = np.sin(2 * X[:, 0]) + 0.3 * X[:, 1] + 0.05 * np.random.default_rng(2).normal(size=80)


@pytest.mark.parametrize(
    "layout", [np.ascontiguousarray, np.asfortranarray, lambda x: np.repeat(x, 2, 1)[:, ::2], np.ndarray.tolist]
)
def test_it_equals_scikit_learn_in_any_memory_order(layout):
    kernel = {"matern32": {"lengthscale": [0.7, 2], "variance": 1.5}}
    regressor = gpdial.Regressor(kernel, noise=0.2, learn=False, normalise=False).fit(layout(X), Y)
    reference = GaussianProcessRegressor(1.5 * Matern([0.7, 2]), alpha=0.04, optimizer=None).fit(X, Y)
    points = X[:7] + 0.1
    for options in ({"return_std": True}, {"return_cov": True}):
        for actual, expected in zip(
            regressor.predict(layout(points), **options), reference.predict(points, **options), strict=True
        ):
            np.testing.assert_allclose(actual, expected, atol=1e-9)
    assert regressor.log_marginal_likelihood_ == pytest.approx(reference.log_marginal_likelihood_value_)
    assert regressor.score(points, Y[:7]) == pytest.approx(reference.score(points, Y[:7]))
    np.testing.assert_allclose(
        regressor.predict_observations(points)[1] ** 2, regressor.predict(points, return_std=True)[1] ** 2 + 0.04
    )
    np.testing.assert_allclose(regressor.sample_y(points, 4000).mean(axis=1), regressor.predict(points), atol=0.03)


def test_it_works_in_model_selection_and_pickles():
    assert cross_val_score(gpdial.Regressor(), X, Y, cv=4).min() > 0.95
    search = GridSearchCV(gpdial.Regressor(), {"kernel": ["linear", "{rbf: {ard: true}}"]}, cv=3).fit(X, Y)
    assert "rbf" in search.best_estimator_.kernel_
    np.testing.assert_allclose(pickle.loads(pickle.dumps(search)).predict(X), search.predict(X))


@parametrize_with_checks([gpdial.Regressor()])
def test_scikit_learns_checks_pass(estimator: gpdial.Regressor, check: Callable[[gpdial.Regressor], None]) -> None:
    check(estimator)


def test_a_failed_fit_leaves_the_regressor_unfitted() -> None:
    regressor = gpdial.Regressor(learn=False).fit(X, Y)
    with pytest.raises(gpdial.Error):
        regressor.set_params(kernel="rfb").fit(X[:, :1], Y)
    with pytest.raises(NotFittedError):
        regressor.predict(X[:, :1])


def test_a_data_frames_column_names_are_recorded_and_checked() -> None:
    frame = pytest.importorskip("pandas").DataFrame(X, columns=["depth", "width"])
    regressor = gpdial.Regressor("rbf: {over: depth}").fit(frame, Y)
    assert regressor.feature_names_in_.tolist() == ["depth", "width"]
    with pytest.raises(gpdial.Error, match="same order"):
        regressor.predict(frame[["width", "depth"]])
    assert not hasattr(regressor.set_params(kernel="rbf").fit(X, Y), "feature_names_in_")


def test_errors_name_the_invalid_argument():
    for call, cause in [
        (lambda: gpdial.Regressor().predict(X), "call fit first"),
        (lambda: gpdial.Regressor().fit(X[:, 0], Y), "reshape"),
        (lambda: gpdial.Regressor().fit(X, Y[1:]), "80, 79"),
        (lambda: gpdial.Regressor().fit(X, Y * np.nan), "y contains NaN"),
        (lambda: gpdial.Regressor().fit(X, Y + 1j), "Complex data"),
        (lambda: gpdial.Regressor().fit(X, None), "requires y"),
        (lambda: gpdial.Regressor("rfb").fit(X, Y), 'Did you mean "rbf"'),
        (lambda: gpdial.Regressor().fit(X, Y).predict(X[:, :1]), "X has 1 features"),
    ]:
        with pytest.raises(gpdial.Error, match=cause):
            call()
