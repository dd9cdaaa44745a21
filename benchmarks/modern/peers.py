"""Other selectors. Each returns column positions: a ranking, best first, or its own subset."""

import warnings

import numpy as np
import pandas as pd
from boruta import BorutaPy
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import RFECV
from sklearn.linear_model import enet_path

from antsift.evaluation.splits import shuffled_folds
from antsift.tables.preprocessing import ScaledEncoder
from benchmarks.modern.protocol import booster, for_lightgbm


def _ordinal(X: pd.DataFrame) -> np.ndarray:
    X = for_lightgbm(X)
    X = X.assign(**{name: X[name].cat.codes for name in X if X[name].dtype == "category"})
    X = X.astype(float)
    return X.fillna(X.median()).fillna(0).to_numpy()


def _forest(y: np.ndarray, **options: int) -> RandomForestClassifier | RandomForestRegressor:
    if y.dtype.kind == "f":
        return RandomForestRegressor(max_features=1 / 3, random_state=0, **options)
    return RandomForestClassifier(random_state=0, **options)


def forest_importance(X: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    """Rank by the impurity importance of 50 trees."""
    importances = _forest(y, n_estimators=50).fit(_ordinal(X), y).feature_importances_
    return np.argsort(-importances, kind="stable")


def lightgbm_gain(X: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    """Rank by the gain in one fit of 100 rounds."""
    model = booster(y, 100, importance_type="gain").fit(for_lightgbm(X), y)
    return np.argsort(-model.feature_importances_, kind="stable")


def lightgbm_elimination(X: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    """Rank by gain, refitting after dropping each fifth of the columns."""
    order, size = np.arange(X.shape[1]), X.shape[1]
    while size > 2:
        order[:size] = order[lightgbm_gain(X.iloc[:, order[:size]], y)]
        size -= max(1, size // 5)
    return order


def elastic_net(X: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    """Rank by where a column enters the elastic-net path, for any class."""
    encoder = ScaledEncoder().fit(X)
    numbers = encoder.transform(X)
    numbers -= numbers.mean(axis=0)
    targets = y[:, None] if y.dtype.kind == "f" else np.eye(y.max() + 1)[y][:, int(y.max() == 1) :]
    targets = (targets - targets.mean(axis=0)) / targets.std()
    with warnings.catch_warnings(action="ignore"):
        path = enet_path(numbers, targets, l1_ratio=0.5, alphas=40, max_iter=100, tol=1e-3)[1]
    sizes = np.abs(path).sum(axis=0)
    merit = np.zeros(X.shape[1])
    np.maximum.at(merit, encoder.sources_, (sizes > 0).sum(axis=1) + np.tanh(sizes.mean(axis=1)))
    return np.argsort(-merit, kind="stable")


def rfecv(X: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    """Keep what scikit-learn's RFECV keeps with LightGBM: three folds, a tenth at a time."""

    def squared_error(model: object, X: np.ndarray, y: np.ndarray) -> float:
        if y.dtype.kind == "f":
            return -((model.predict(X) - y) ** 2).mean()
        return -((model.predict_proba(X) - (y[:, None] == model.classes_)) ** 2).mean()

    selector = RFECV(
        booster(y, 100, importance_type="gain"),
        step=0.1,
        cv=shuffled_folds(y, 3, seed=0),
        scoring=squared_error,
    )
    with warnings.catch_warnings(action="ignore"):
        return selector.fit(_ordinal(X), y).get_support(indices=True)


def light_boruta(X: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    """Keep what Boruta confirms or leaves tentative, with 30 trees of depth 5 and 20 rounds."""
    boruta = BorutaPy(_forest(y, max_depth=5), n_estimators=30, max_iter=20, random_state=0)
    boruta.fit(_ordinal(X), y)
    kept = boruta.support_ | boruta.support_weak_
    return np.flatnonzero(kept if kept.any() else boruta.ranking_ == boruta.ranking_.min())


RANKERS = {
    "forest importance": forest_importance,
    "LightGBM gain": lightgbm_gain,
    "LightGBM elimination": lightgbm_elimination,
    "elastic net": elastic_net,
}
COUNTERS = {"RFECV with LightGBM": rfecv, "light Boruta": light_boruta}
