"""What the thesis proposes to try next: other similarities, and a vote over broken ties."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_wine
from sklearn.metrics import normalized_mutual_info_score

from antsift import AntColonySelector, SubsetVotingClassifier
from antsift.errors import InputError
from antsift.selection import CosineColony, Problem


def plain_similarity(frame, name):
    if name != "mutual_information":
        return frame.corr(name).abs()
    bins = frame.apply(pd.qcut, q=10, labels=False)
    return [[normalized_mutual_info_score(bins[a], bins[b]) for a in bins] for b in bins]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("name", ["pearson", "spearman", "mutual_information"])
def test_a_similarity_equals_its_plain_form_and_is_zero_for_a_constant(name, form):
    a, b = np.random.default_rng(0).normal(size=(2, 200))
    frame = pd.DataFrame(np.column_stack([a, 5 - np.exp(a), a**2, b]))
    X = form(frame.assign(constant=0.1).to_numpy())
    problem = Problem.of_numbers(X, np.arange(200) % 2, np.arange(5), 0)
    found = CosineColony(similarity=name).heuristic(problem)["similarity"]
    np.testing.assert_allclose(found[:4, :4], plain_similarity(frame, name), atol=1e-12)
    np.testing.assert_allclose(found[4], 0, atol=1e-12)


def ties(**terms):
    selector = AntColonySelector(strategy="cosine", feedback="linear", **terms)
    model = SubsetVotingClassifier(selector=selector, subsets="ties", random_state=0)
    return model.fit(*load_wine(return_X_y=True))


def test_voters_differ_only_in_how_ties_were_broken():
    model = ties(n_features_to_select=2)
    frequencies = model.selector_.frequencies_
    assert len(model.estimators_) == 25
    assert len(np.unique(model.supports_, axis=0)) > 1
    for support in model.supports_:
        assert support.sum() == 2
        assert frequencies[support].min() >= frequencies[~support].max()
    np.testing.assert_array_equal(ties(n_features_to_select=2).supports_, model.supports_)
    X = load_wine().data
    voters = zip(model.estimators_, model.supports_, strict=True)
    votes = [voter.predict_proba(X[:, support]) for voter, support in voters]
    np.testing.assert_allclose(model.predict_proba(X), np.mean(votes, axis=0))


def test_every_voter_keeps_the_selectors_terms():
    supports = ties(n_features_to_select=4, always_keep=[12], feature_groups=[[0, 1]]).supports_
    assert supports[:, 12].all()
    assert (supports[:, 0] == supports[:, 1]).all()
    assert supports.sum(axis=1).max() <= 4


def test_an_unknown_source_of_subsets_is_refused():
    with pytest.raises(InputError, match="subsets"):
        SubsetVotingClassifier(subsets="tie").fit(*load_wine(return_X_y=True))
