import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn import config_context
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import VotingClassifier, VotingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import check_scoring, get_scorer
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from antsift import AntColonySelector
from antsift._utils import frames
from antsift.errors import InputError
from antsift.learning.fitting import fit_weighted, repeated_rows
from antsift.selection.feedback.metric import call_scorer

RNG = np.random.default_rng(0)
X, WEIGHTS = RNG.normal(size=(60, 3)), RNG.uniform(0.2, 2, 60)
Y = X[:, 0] + 0.3 * RNG.normal(size=60)
PIPELINE = make_pipeline(FunctionTransformer(), Ridge())
WRAPPED = [
    PIPELINE,
    VotingRegressor([("ridge", Ridge()), ("none", "drop")]),
    TransformedTargetRegressor(PIPELINE),
    GridSearchCV(Ridge(), {"alpha": [1.0]}, cv=2),
    GridSearchCV(PIPELINE, {}, cv=2),
]


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("estimator", WRAPPED, ids=lambda each: type(each).__name__)
def test_weights_reach_a_wrapped_estimator_and_its_score(estimator, routing):
    plain = Ridge().fit(X, Y, sample_weight=WEIGHTS)
    with config_context(enable_metadata_routing=routing):
        model = fit_weighted(estimator, X, Y, WEIGHTS)
        score = call_scorer(check_scoring(model), model, X, Y, WEIGHTS)
    np.testing.assert_allclose(model.predict(X), plain.predict(X))
    assert score == pytest.approx(plain.score(X, Y, WEIGHTS), abs=0.01)


def test_a_vote_is_weighted_only_if_all_its_members_can_be():
    vote = VotingClassifier([("a", LogisticRegression())], voting="soft")
    expected = LogisticRegression().fit(X, Y > 0, WEIGHTS).predict_proba(X)
    np.testing.assert_allclose(fit_weighted(vote, X, Y > 0, WEIGHTS).predict_proba(X), expected)
    mixed = VotingRegressor([("a", Ridge()), ("b", KNeighborsRegressor())])
    found, rows = fit_weighted(mixed, X, Y, WEIGHTS).predict(X), repeated_rows(WEIGHTS, None)
    np.testing.assert_allclose(found, mixed.fit(X[rows], Y[rows]).predict(X))


def test_a_scorer_without_weights_gets_repeated_rows():
    model, weights = Ridge().fit(X, Y), np.tile([0.5, 1.5], 30)
    rows = repeated_rows(weights, None)
    for scorer in (get_scorer("neg_max_error"), lambda model, X, y: model.score(X, y)):
        assert call_scorer(scorer, model, X, Y, weights) == scorer(model, X[rows], Y[rows])


@pytest.mark.slow
@pytest.mark.parametrize("estimator", [None, Ridge()])
def test_the_selector_takes_such_a_scorer_and_wide_integers(estimator):
    frame = pl.DataFrame(X).with_columns(big=pl.Series([2, 1] * 30, dtype=pl.Int128))
    selector = AntColonySelector(estimator, scoring="neg_max_error", random_state=0)
    assert selector.fit(frame, Y, sample_weight=WEIGHTS).support_[0]


@pytest.mark.parametrize("library", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_column_of_lists_is_named(library):
    with pytest.raises(InputError, match="'tags' holds lists"):
        AntColonySelector().fit(library({"x": Y, "tags": [[1, 2]] * 60}), Y)


def test_rows_are_taken_from_string_views():
    table = pa.table({"word": pa.array(["a", "b", "c"], pa.string_view())})
    assert frames.take(table, [2, 0])["word"].to_pylist() == ["c", "a"]
