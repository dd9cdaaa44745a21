"""Active learning with two views of one table."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.naive_bayes import GaussianNB
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from antsift.active_learning import _strategies
from antsift.active_learning._committee import Committee, Views, split_views
from antsift.active_learning._pool import Pool
from antsift.errors import InputError
from antsift.evaluation.feature_scores import FEATURE_SCORES
from antsift.learning.validation import (
    check_choice,
    check_count,
    check_weights,
    check_X,
    check_y,
    drop_zero_weights,
)
from antsift.semi_supervised.base import ProbabilityClassifier
from antsift.semi_supervised.forest import ObliqueForestClassifier
from antsift.semi_supervised.labels import NO_LABEL, known_labels, resolve_marker
from antsift.semi_supervised.voting import require_probabilities, wants_own_columns
from antsift.tables.encoding import IndicatorEncoder

STRATEGIES = ("ceal", "coactive", "sslca", "uncertainty", "random")
DEFAULT_TREES = 100
_PREDICTIONS = ("auto", "self_training", "all_features", "views")


class CoTrainingActiveLearner(ProbabilityClassifier):
    """Choose the rows worth labelling, with a classifier for each half of the features.

    The sources [1]_ [2]_ give no formula for the contribution value, so every one here is a
    reconstruction. `published` gives the settings nearest to their description.

    Parameters
    ----------
    estimator : classifier with `predict_proba`, default=None
        `ObliqueForestClassifier(100)` by default. One that can take a frame's own columns gets
        them, in pandas, with the other view's held constant. Any other gets numbers in their
        own units, with missing values imputed and flagged, and text one-hot encoded.
    strategy : {"ceal", "coactive", "sslca", "uncertainty", "random"}, default="ceal"
        CEAL asks for the highest contribution value. SSLCA does too, and labels its surest
        rows itself. CoActive clusters the rows on which the views disagree. The last two
        are the baselines and need no views.
    splitter : str, default="information_gain"
        The score by which features are dealt to the views: "information_gain",
        "gain_ratio", "chi_square", "anova" or "relieff".
    contribution : {"margin", "entropy"} or callable, default="margin"
        How close the two likeliest classes are, or the views' entropy (for CEAL, averaged with
        their disagreement). A callable takes both views' probabilities and the rows' density,
        and returns a score for each row.
    diverse : bool, default=True
        Mark down rows that resemble a labelled row or another in the batch, and spend up
        to one query in ten on groups of rows far from every label, to find unseen classes.
        CoActive then forms a cluster for each row of a large batch, not just for each class.
    resplit : bool, default=True
        Deal the views again after each `teach`, rather than once.
    prediction : {"auto", "self_training", "all_features", "views"}, default="auto"
        What answers `predict`. "auto" is self-training with the default estimator and one
        model of all the features with any other.
    max_candidates : int, default=20000
        A query weighs a random sample of this many rows if more are unlabelled.
    missing_label : "auto", None or scalar, default="auto"
        What marks an unlabelled row in `fit` and `teach`, besides NaN and None. "auto" is -1, as in
        scikit-learn, unless `y` in `fit` has missing values: then -1 is a class. None makes it
        one always.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    classes_ : ndarray
        The classes seen so far.
    labelled_ : ndarray of int
        The positions of the rows that were given a label.
    views_ : tuple of two ndarrays, or None
        The columns of each view, as the estimator gets them; None until there is a label.

    References
    ----------
    .. [1] The abstract of a Turkish thesis on strengthening active learning with co-training,
       which proposes CEAL and adapts CoActive to tables with one view.
    .. [2] Zhang, Wen, Wang and Jiang (2014), for SSLCA.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> learner = CoTrainingActiveLearner(random_state=0).fit(X, np.full(150, -1))
    >>> for _ in range(4):
    ...     rows = learner.query(5)
    ...     learner = learner.teach(rows, y[rows])
    >>> learner.score(X, y) > 0.9
    True
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        strategy: str = "ceal",
        splitter: str = "information_gain",
        contribution: str | Callable[..., np.ndarray] = "margin",
        diverse: bool = True,
        resplit: bool = True,
        prediction: str = "auto",
        max_candidates: int = 20_000,
        missing_label: Any = "auto",
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.strategy = strategy
        self.splitter = splitter
        self.contribution = contribution
        self.diverse = diverse
        self.resplit = resplit
        self.prediction = prediction
        self.max_candidates = max_candidates
        self.missing_label = missing_label
        self.random_state = random_state

    @classmethod
    def published(cls, strategy: str, estimator: Any = None, **settings: Any) -> Self:
        """Return a strategy as its source describes it.

        Parameters
        ----------
        strategy : {"ceal", "coactive", "sslca", "uncertainty", "random"}
        estimator : classifier with `predict_proba`, optional
            Gaussian naive Bayes by default.
        **settings
            Parameters that override the published ones.

        Returns
        -------
        CoTrainingActiveLearner
        """
        described = {"contribution": "entropy", "diverse": False, "resplit": False}
        learner = GaussianNB() if estimator is None else estimator
        return cls(learner, strategy=strategy, prediction="views").set_params(
            **described | settings
        )

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Take `X` as the pool.

        Parameters
        ----------
        X : array-like or frame of shape (n_samples, n_features)
            A pandas, polars or Arrow frame may hold text, dates and missing values.
        y : array-like of shape (n_samples,)
            NaN, None or `missing_label` marks an unlabelled row. All rows may be unlabelled.
        sample_weight : array-like of shape (n_samples,), optional
            Passed to every fit of `estimator`. A row of weight zero is neither learnt from nor
            asked about.

        Returns
        -------
        self
        """
        self._check_parameters()
        X = check_X(self, X, reset=True)
        self._n_rows, y = len(X), check_y(y, len(X), allow_missing=True)
        # `_positions` says where in X each row of the pool is.
        self._weights, X, y, self._positions = drop_zero_weights(
            check_weights(sample_weight, len(X)), X, y, np.arange(len(X))
        )
        self._marker = resolve_marker(self.missing_label, y)
        rows, labels = known_labels(y, self._marker)
        self._encoder = IndicatorEncoder(scale=False).fit(X)
        encoded = self._encoder.transform(X)
        self._own_columns = wants_own_columns(self.estimator, X, encoded)
        self._table = X.copy() if self._own_columns else encoded
        needs_views = self.strategy not in ("uncertainty", "random") or self.prediction == "views"
        if needs_views and self._table.shape[1] < 2:
            raise InputError(
                "Two views need two features, and X has 1 feature(s). Use strategy='uncertainty'."
            )
        rng = check_random_state(self.random_state)
        self._seed = rng.randint(2**30)
        self._pool = Pool(encoded, self.max_candidates, rng)
        self._pool.record(rows, labels)
        self.views_: Views | None = None
        return self._refit()

    def query(self, n: int | None = None) -> np.ndarray:
        """Return the rows most worth labelling. The answer stays the same until `teach`.

        Parameters
        ----------
        n : int, optional
            How many; by default 1, or the number of classes for CoActive.

        Returns
        -------
        rows : ndarray of int
            Positions in `X`, the best first; fewer than `n` when fewer are left.
        """
        check_is_fitted(self)
        if n is None:
            n = max(len(self.classes_), 1) if self.strategy == "coactive" else 1
        check_count("n", n, 0)
        rows = _strategies.choose(
            self._pool, self._committee, n, self.strategy, self.contribution, self.diverse
        )
        return self._positions[rows]

    def teach(self, rows: Any, labels: Any) -> Self:
        """Give labels to rows of `X`. A second label for a row replaces the first.

        Parameters
        ----------
        rows : int or array-like of int
            Positions in `X`.
        labels : scalar or array-like
            One for each row; a class may be new. NaN, None or `missing_label` declines the
            question, and the row is not asked about again.

        Returns
        -------
        self
        """
        check_is_fitted(self)
        rows = self._check_positions(rows)
        y = check_y([labels] if np.ndim(labels) == 0 else labels, len(rows), allow_missing=True)
        in_pool = np.isin(rows, self._positions)
        rows, y = np.searchsorted(self._positions, rows[in_pool]), y[in_pool]
        # Among classes that are text, the number -1 cannot be one.
        if any(isinstance(label, str) for label in [*self.classes_, *y]):
            y = y.mask(y.isin([NO_LABEL]))
        answered, values = known_labels(y, self._marker)
        if self.strategy == "sslca" and len(self.classes_) > 1:
            _strategies.guess_surest(self._pool, self._committee, rows)
        self._pool.record(rows[answered], values)
        self._pool.closed[rows] = True
        return self._refit()

    def _probabilities(self, X: Any) -> np.ndarray:
        X = check_X(self, X, reset=False)
        table = X if self._own_columns else self._encoder.transform(X)
        if not len(self.classes_):
            raise InputError("No row has a label yet. Call query, then teach.")
        if self.prediction == "views":
            return np.mean(self._committee.by_view(table), axis=0)
        automatic = self.prediction == "auto" and self.estimator is None
        if automatic or self.prediction == "self_training":
            return self._committee.by_self_training(table)
        return self._committee.by_all_features(table)

    def _refit(self) -> Self:
        pool = self._pool
        self.classes_, self.labelled_ = pool.classes, self._positions[pool.labelled]
        # Views dealt on a single class are arbitrary, so they are never kept.
        if len(self.labelled_) and (self.resplit or not self.views_ or not self._views_informed):
            scores = FEATURE_SCORES[self.splitter](pool.X[pool.labelled], pool.given[pool.labelled])
            if self._own_columns:
                scores = pd.Series(scores).groupby(self._encoder.all_sources_).max().to_numpy()
            self.views_ = split_views(scores)
            self._views_informed: bool = len(self.classes_) > 1
        learner = (
            ObliqueForestClassifier(DEFAULT_TREES) if self.estimator is None else self.estimator
        )
        seed = self._seed + 4 * len(self.labelled_)
        codes = np.asarray(np.where(pool.given != NO_LABEL, pool.given, pool.guessed))
        self._committee = Committee(learner, self._table, codes, self._weights, self.views_, seed)
        return self

    def _check_positions(self, rows: Any) -> np.ndarray:
        rows, n_rows = np.atleast_1d(rows), self._n_rows
        whole = rows.ndim == 1 and (rows.dtype.kind in "iu" or not len(rows))
        if not whole or ((rows < 0) | (rows >= n_rows)).any():
            raise InputError(f"Rows must be positions from 0 to {n_rows - 1}, as query gives them.")
        if len(np.unique(rows)) < len(rows):
            raise InputError("A row is named twice. Give each row one label.")
        return rows.astype(np.intp)

    def _check_parameters(self) -> None:
        check_choice("strategy", self.strategy, STRATEGIES)
        check_choice("splitter", self.splitter, FEATURE_SCORES)
        check_choice("prediction", self.prediction, _PREDICTIONS)
        if not callable(self.contribution):
            check_choice("contribution", self.contribution, ("margin", "entropy"))
        check_count("max_candidates", self.max_candidates)
        require_probabilities(self.estimator)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
