"""Self-training in which every round's model keeps a vote."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import Tags, check_random_state

from antsift._utils import frames
from antsift.errors import InputError
from antsift.learning.validation import (
    check_choice,
    check_count,
    check_share,
    check_weights,
    check_X,
    check_y,
    drop_zero_weights,
)
from antsift.semi_supervised import pseudo_labels as pseudo
from antsift.semi_supervised.base import ProbabilityClassifier
from antsift.semi_supervised.forest import ObliqueForestClassifier
from antsift.semi_supervised.labels import NO_LABEL, known_labels, resolve_marker
from antsift.semi_supervised.voting import (
    VOTES,
    Tally,
    fit_copy,
    require_probabilities,
    vote_shares,
    wants_own_columns,
)
from antsift.tables.encoding import IndicatorEncoder
from antsift.tables.target import encode_labels

# The single variants are the paper's control, so no vote enters them, not even to label a batch.
_SINGLE = {"vote": "last", "labelling": "last"}
_ENSEMBLE = {"vote": "majority", "labelling": "majority"}
PUBLISHED: dict[str, dict[str, Any]] = {
    "SR": {"order": "random", **_SINGLE},
    "SRES": {"order": "random", **_ENSEMBLE},
    "SREU": {"order": "from_random_row", **_SINGLE},
    "SREUES": {"order": "from_random_row", **_ENSEMBLE},
    "SCEU": {"order": "from_centre", **_SINGLE},
    "SCEUES": {"order": "from_centre", **_ENSEMBLE},
    "SRS": {"order": "random", **_SINGLE, "step": 1.0, "stop": 1.0},
    "CDT": {"order": "random", **_SINGLE, "max_unlabelled": 0},
}


class EnsembleSelfTrainingClassifier(ProbabilityClassifier):
    """Label the unlabelled rows batch by batch, refit each time, and let all the models vote.

    The method is Şeker and Amasyalı's [1]_; `published` gives their variants. The defaults differ
    from theirs: a forest, the surest rows first, class balance and a neighbourhood check.
    A predicted label is never revised.

    Parameters
    ----------
    estimator : classifier, default=None
        `ObliqueForestClassifier` by default. One that can take a frame's own columns gets them,
        in pandas. Any other gets numbers in their own units, with missing values imputed and
        flagged, and text one-hot encoded.
    order : {"confidence", "random", "from_random_row", "from_centre"}, default="confidence"
        Which rows join first. The last two go by distance from one row.
    vote : {"soft", "majority", "last"}, default="soft"
        How new rows are predicted: by mean probability, by one vote for each model (a tie
        goes to the earliest), or by the last model alone.
    labelling : {"soft", "majority", "last"}, default="soft"
        The same choice, for the labels of each batch.
    step : float, default=0.8
        The size of a batch, as a share of all rows.
    stop : float, default=0.9
        The share of all rows in use at which to stop. Class quotas may leave it unmet.
    balance : bool, default=True
        With `order="confidence"`, keep a batch near the class shares of the labelled rows.
        Turn it off if those rows are not a fair sample.
    n_neighbors : int, default=7
        With `order="confidence"`, how many neighbours temper a row's confidence; 0 for none.
    max_unlabelled : int or None, default=20000
        Use a random sample of this many unlabelled rows if there are more.
    missing_label : "auto", None or scalar, default="auto"
        What marks an unlabelled row in `y`, besides NaN and None. "auto" is -1, as in
        scikit-learn, unless `y` has missing values: then -1 is a class. None makes it one always.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    estimators_ : list
        One model for each round, fitted on positions in `classes_`. The first saw only the
        given labels.
    transduction_ : ndarray of shape (n_samples,)
        The label each row was trained with, or -1; NaN if -1 is a class.
    labeled_iter_ : ndarray of shape (n_samples,)
        The round in which each row got its label: 0 if given, -1 if never.
    n_iter_ : int
        The number of models fitted.

    References
    ----------
    .. [1] Şeker and Amasyalı's study of semi-supervised learning supported by ensembles.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> few = np.where(np.arange(150) % 10 == 0, y, -1)
    >>> EnsembleSelfTrainingClassifier(random_state=0).fit(X, few).score(X, y) > 0.9
    True
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        order: str = "confidence",
        vote: str = "soft",
        labelling: str = "soft",
        step: float = 0.8,
        stop: float = 0.9,
        balance: bool = True,
        n_neighbors: int = 7,
        max_unlabelled: int | None = 20_000,
        missing_label: Any = "auto",
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.order = order
        self.vote = vote
        self.labelling = labelling
        self.step = step
        self.stop = stop
        self.balance = balance
        self.n_neighbors = n_neighbors
        self.max_unlabelled = max_unlabelled
        self.missing_label = missing_label
        self.random_state = random_state

    @classmethod
    def published(cls, variant: str, estimator: Any = None, **settings: Any) -> Self:
        """Return one of the paper's variants.

        Parameters
        ----------
        variant : {"SR", "SRES", "SREU", "SREUES", "SCEU", "SCEUES", "SRS", "CDT"}
            With ES in the name, all trees so far vote on each batch and on new rows; otherwise
            the last tree does both. CDT ignores unlabelled rows: given every label it is the
            paper's upper reference, and given a few it is the control.
        estimator : classifier, optional
            An unpruned decision tree by default.
        **settings
            Parameters that override the variant's.

        Returns
        -------
        EnsembleSelfTrainingClassifier
        """
        check_choice("variant", variant, PUBLISHED)
        common = {"step": 0.1, "stop": 0.9, "max_unlabelled": None}
        tree = DecisionTreeClassifier() if estimator is None else estimator
        return cls(tree).set_params(**common | PUBLISHED[variant] | settings)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from labelled and unlabelled rows.

        Parameters
        ----------
        X : array-like or frame of shape (n_samples, n_features)
            A pandas, polars or Arrow frame may hold text, dates and missing values.
        y : array-like of shape (n_samples,)
            NaN, None or `missing_label` marks an unlabelled row.
        sample_weight : array-like of shape (n_samples,), optional
            Passed to every fit of `estimator`, for given and predicted labels alike. Zero
            leaves a row out.

        Returns
        -------
        self
        """
        self._check_parameters()
        X = check_X(self, X, reset=True)
        weights = check_weights(sample_weight, len(X))
        _, y, present = drop_zero_weights(
            weights, check_y(y, len(X), allow_missing=True), np.arange(len(X))
        )
        labelled, labels = known_labels(y, resolve_marker(self.missing_label, y))
        if not len(labelled):
            raise InputError("No row has a label. Label a few rows of each class.")
        codes = np.full(len(X), NO_LABEL)
        codes[present[labelled]], self.classes_ = encode_labels(labels)
        if len(self.classes_) == 1 and len(labelled) < len(present):
            warnings.warn(
                "Only one class is labelled. If -1 is another, pass missing_label=None.",
                stacklevel=2,
            )

        rng = check_random_state(self.random_state)
        used = present[self._sample(codes[present], rng)]
        rows = frames.take(X, used)
        self._encoder = IndicatorEncoder(scale=False).fit(rows)
        encoded = self._encoder.transform(rows)
        self._own_columns = wants_own_columns(self.estimator, rows, encoded)
        self.labeled_iter_ = np.full(len(X), -1)
        codes[used], self.labeled_iter_[used] = self._self_train(
            encoded,
            rows if self._own_columns else encoded,
            codes[used],
            None if weights is None else weights[used],
            rng,
        )
        self.n_iter_ = len(self.estimators_)
        kind = self.classes_.dtype if self.classes_.dtype.kind in "if" else object
        never = np.nan if NO_LABEL in self.classes_.tolist() else NO_LABEL
        self.transduction_ = np.where(codes == NO_LABEL, never, self.classes_.astype(kind)[codes])
        return self

    def _probabilities(self, X: Any) -> np.ndarray:
        X = check_X(self, X, reset=False)
        table = X if self._own_columns else self._encoder.transform(X)
        return vote_shares(self.estimators_, table, len(self.classes_), self.vote)

    def _sample(self, codes: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
        unlabelled = np.flatnonzero(codes == NO_LABEL)
        if self.max_unlabelled is not None and len(unlabelled) > self.max_unlabelled:
            unlabelled = rng.choice(unlabelled, self.max_unlabelled, replace=False)
        return np.union1d(np.flatnonzero(codes != NO_LABEL), unlabelled)

    def _self_train(
        self,
        X: np.ndarray,
        table: Any,
        given: np.ndarray,
        weights: np.ndarray | None,
        rng: np.random.RandomState,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Fit `estimators_`; return each row's class code and the round that gave it.

        Distances are measured in `X`, and the models are fitted on `table`.
        """
        learner = ObliqueForestClassifier() if self.estimator is None else self.estimator
        by_confidence = self.order == "confidence"
        queue = np.arange(len(X)) if by_confidence else pseudo.fixed_order(X, self.order, rng)
        unlabelled = given == NO_LABEL
        codes, rounds = given.copy(), np.where(unlabelled, -1, 0)
        step, stop = (pseudo.rows_in_share(share, len(X)) for share in (self.step, self.stop))
        starts = range(np.count_nonzero(rounds == 0), stop, step)
        checked = by_confidence and self.n_neighbors and starts
        graph = pseudo.neighbour_graph(X, self.n_neighbors) if checked else None
        shares = pseudo.class_shares(given, weights) if by_confidence and self.balance else None

        def fit_so_far() -> Any:
            rows = rounds >= 0
            chosen = None if weights is None else weights[rows]
            return fit_copy(learner, frames.take(table, rows), codes[rows], chosen, rng)

        self.estimators_ = [fit_so_far()]
        tally = Tally(table, len(self.classes_), self.labelling)
        for number, start in enumerate(starts, 1):
            tally.add(self.estimators_[-1])
            size, waiting = min(step, stop - start), queue[rounds[queue] < 0]
            votes, batch = tally.shares(), waiting[:size]
            if graph is not None:
                votes = pseudo.smooth(votes, graph, given)
            if shares is not None:
                votes[unlabelled] = pseudo.rebalance(votes[unlabelled], shares)
            if by_confidence:
                batch = waiting[pseudo.most_confident(votes[waiting], size, shares)]
            codes[batch], rounds[batch] = votes[batch].argmax(axis=1), number
            self.estimators_.append(fit_so_far())
        return codes, rounds

    def _check_parameters(self) -> None:
        check_choice("order", self.order, ("confidence", *pseudo.FIXED_ORDERS))
        check_choice("vote", self.vote, VOTES)
        check_choice("labelling", self.labelling, VOTES)
        if self.order == "confidence":
            require_probabilities(self.estimator)
        check_share("step", self.step)
        check_share("stop", self.stop)
        check_count("n_neighbors", self.n_neighbors, 0)
        if self.max_unlabelled is not None:
            check_count("max_unlabelled", self.max_unlabelled, 0)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
