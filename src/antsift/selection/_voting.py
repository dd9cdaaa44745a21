"""A vote among models on several of a colony's subsets."""

from typing import Any, Self

import numpy as np
from sklearn.base import MetaEstimatorMixin, clone
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils import Tags, check_random_state

from antsift._utils import frames
from antsift.learning.fitting import fit_weighted
from antsift.learning.validation import (
    check_choice,
    check_classes,
    check_count,
    check_weights,
    check_X,
    check_y,
    column_names,
    drop_zero_weights,
)
from antsift.selection._constraints import read_constraints
from antsift.selection._selector import AntColonySelector
from antsift.selection.feedback.estimator import family_of
from antsift.semi_supervised.base import ProbabilityClassifier
from antsift.tables.frame_types import with_types
from antsift.tables.preprocessing import ScaledEncoder


class SubsetVotingClassifier(MetaEstimatorMixin, ProbabilityClassifier):
    """Fit a classifier on each of several subsets that a colony gives, and let them vote.

    Votes are mean probabilities, or counts if the classifier gives none.

    Parameters
    ----------
    estimator : scikit-learn classifier, optional
        It gets the columns untouched. By default 5-NN on imputed, scaled columns.
    selector : AntColonySelector, optional
        By default one with the feedback of the classifier's family.
    subsets : {"runs", "ties"}, default="runs"
        "runs", which is ours, takes each colony run's subset. "ties" is the thesis's proposal:
        every voter breaks the ties of the frequency list at random, and takes as many of its
        first columns as the selector kept. The default selector then has the cosine strategy.
    n_estimators : int, default=25
        The number of voters, with "ties".
    random_state : int or RandomState, optional
        If given, it replaces the selector's.

    Attributes
    ----------
    selector_ : AntColonySelector
    estimators_ : list of classifiers
    supports_ : ndarray of bool of shape (n_voters, n_features_in_)
        Each voter's columns.
    support_ : ndarray of bool of shape (n_features_in_,)
        The columns that any voter needs.

    References
    ----------
    U. Akcan, MSc thesis, Bursa Uludağ University, 2022, for `subsets="ties"`.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        selector: Any = None,
        subsets: str = "runs",
        n_estimators: int = 25,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.selector = selector
        self.subsets = subsets
        self.n_estimators = n_estimators
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Run the colonies, then fit the voters.

        Parameters
        ----------
        X : array-like or frame of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
        groups : array-like of shape (n_samples,), optional
            Passed to the selector.
        sample_weight : array-like of shape (n_samples,), optional
            Voters that take no weights are fitted on rows drawn in proportion to them.

        Returns
        -------
        self
        """
        check_choice("subsets", self.subsets, ("runs", "ties"))
        check_count("n_estimators", self.n_estimators)
        X = self._for_voters(check_X(self, X, reset=True, min_rows=2))
        y = check_classes(check_y(y, len(X)))
        weights, X, y, groups = drop_zero_weights(
            check_weights(sample_weight, len(y)), X, y, groups
        )
        voter = self.estimator
        if voter is None:
            voter = make_pipeline(ScaledEncoder(), KNeighborsClassifier(min(5, len(y))))
        selector = self.selector or AntColonySelector(
            strategy="guided" if self.subsets == "runs" else "cosine",
            feedback=family_of(voter) or "auto",
        )
        selector = clone(selector).set_params(task="classification")
        if self.random_state is not None:
            selector.set_params(random_state=self.random_state)
        self.selector_ = selector.fit(X, y, groups, weights)
        self.supports_ = selector.run_supports_ if self.subsets == "runs" else self._break_ties()
        self.support_ = self.supports_.any(axis=0)
        self.classes_ = np.unique(y)
        self.estimators_ = [
            fit_weighted(voter, frames.take(X, columns=support), y, weights)
            for support in self.supports_
        ]
        return self

    def _for_voters(self, X: Any) -> Any:
        """The user's own estimator gets the user's own columns."""
        return with_types(X) if self.estimator is None else X

    def _break_ties(self) -> np.ndarray:
        selector, rng = self.selector_, check_random_state(self.selector_.random_state)
        terms = read_constraints(
            column_names(selector), selector.always_keep, selector.feature_groups, None
        )
        frequencies = np.zeros(len(terms.sizes))
        frequencies[terms.features] = selector.frequencies_
        size, supports = int(selector.support_.sum()), []
        for _ in range(self.n_estimators):
            order = np.lexsort((rng.permutation(len(frequencies)), -frequencies, ~terms.required))
            supports.append(np.isin(terms.features, terms.within(order, size)))
        return np.array(supports)

    def _probabilities(self, X: Any) -> np.ndarray:
        X = self._for_voters(check_X(self, X, reset=False))
        votes = []
        for voter, support in zip(self.estimators_, self.supports_, strict=True):
            subset = frames.take(X, columns=support)
            if hasattr(voter, "predict_proba"):
                votes.append(voter.predict_proba(subset))
            else:
                votes.append(voter.predict(subset)[:, None] == self.classes_)
        return np.mean(votes, axis=0)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
