"""The scikit-learn classifier."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from antsift._utils.parameters import validate
from antsift.learning.validation import (
    check_classes,
    check_weights,
    check_X,
    check_y,
    column_names,
    drop_zero_weights,
)
from antsift.rules._covering import learn_covering
from antsift.rules._probabilities import describe_rules
from antsift.rules._published import learn_published
from antsift.rules._segments import learn_segments
from antsift.rules._weights import balancing_weights, effective_weights
from antsift.rules.columns import Cells
from antsift.rules.rule_list import RuleList
from antsift.rules.settings import (
    MAX_SEGMENT_CONDITIONS,
    MIN_GAIN,
    CoveringSettings,
    ListSettings,
    PublishedSettings,
)
from antsift.tables.target import encode_labels


class MeparClassifier(ClassifierMixin, BaseEstimator):
    """An ordered list of if-then rules, evolved by multi-expression programming.

    The first rule that a row matches decides its class and its probabilities. `X` may be a
    pandas, polars or Arrow frame with numbers, text, booleans, dates and missing values. A missing
    value fails every comparison, and "covering" can test for it. A category not seen in `fit`
    equals no known one.

    Parameters
    ----------
    strategy : {"covering", "published"}, default="covering"
        "published" is MEPAR-Miner [1]_: one rule for each class, evolved on all rows for
        sensitivity times specificity. "covering" evolves as many rules as pay for their length,
        each on the rows still uncovered, and then prunes and revises the list.
    max_conditions : int, default=None
        The most conditions in the whole list. By default there is no limit, but 20 for risk
        segments.
    metric : {"accuracy", "balanced_accuracy", "log_loss", "brier", "average_precision"}, \
            default="accuracy"
        What "covering" aims at. "balanced_accuracy" weighs every class alike, and its
        probabilities are those of equally common classes. The last three mine risk segments:
        rules that give calibrated probabilities, whether or not the likeliest class changes.
    min_gain : float, default=0.0005
        With "covering", the share of the baseline's errors, or of its log loss, that each
        condition must remove. Raise it for a shorter list.
    population_size, n_genes, n_generations : int, default=None
        The size of the search for one rule: by default 50, 16 and 60 for "covering", and
        100, 25 and 250 for "published".
    crossover : {"one_point", "two_point", "uniform"}, default="one_point"
        How two parents exchange genes.
    crossover_rate : float, default=0.9
        The chance that they do.
    mutation : {"published", "redraw"}, default=None
        "published" keeps a terminal's column, and keeps a function a function. "redraw", the
        default of "covering", draws the whole gene anew.
    mutation_rate : float, default=0.2
        The chance that a gene mutates.
    random_state : int, RandomState instance or None, default=None
        An int gives the same rules every time.

    Attributes
    ----------
    rules_ : RuleList
        The rules. Print it, or use its `to_json`, `to_sql` and `to_frame`.
    n_conditions_ : int
        All conditions of the printed list; each value in a set counts as one.
    fitness_curves_ : list of (class, ndarray of shape (n_generations,))
        For each rule as first evolved, its class and the best fitness in each generation.
    classes_ : ndarray of shape (n_classes,)
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Defined only when all column names are strings.

    References
    ----------
    .. [1] A. Baykasoğlu and L. Özbakır, MEPAR-Miner (2007), as restated by L. Özbakır and
       A. Baykasoğlu (2011).

    Examples
    --------
    >>> import pandas as pd
    >>> from antsift import MeparClassifier
    >>> X = pd.DataFrame({"age": range(20, 80), "smoker": ["yes", "no"] * 30})
    >>> y = ((X["age"] >= 50) & (X["smoker"] == "yes")).map({True: "high", False: "low"})
    >>> MeparClassifier(random_state=0).fit(X, y).rules_
    1. if age >= 49 and smoker = yes
       then high  [covers 15 rows, precision 100.0%]
    2. else low  [covers 45 rows, precision 100.0%]
    """

    def __init__(
        self,
        *,
        strategy: str = "covering",
        max_conditions: int | None = None,
        metric: str = "accuracy",
        min_gain: float = MIN_GAIN,
        population_size: int | None = None,
        n_genes: int | None = None,
        n_generations: int | None = None,
        crossover: str = "one_point",
        crossover_rate: float = 0.9,
        mutation: str | None = None,
        mutation_rate: float = 0.2,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.strategy = strategy
        self.max_conditions = max_conditions
        self.metric = metric
        self.min_gain = min_gain
        self.population_size = population_size
        self.n_genes = n_genes
        self.n_generations = n_generations
        self.crossover = crossover
        self.crossover_rate = crossover_rate
        self.mutation = mutation
        self.mutation_rate = mutation_rate
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Mine the rules.

        Parameters
        ----------
        X : array-like or frame of shape (n_rows, n_columns)
        y : array-like of shape (n_rows,)
            The classes.
        sample_weight : array-like of shape (n_rows,), optional
            How much each row counts. Only the ratios matter, and 0 leaves a row out.

        Returns
        -------
        self
        """
        wanted = self._settings(ListSettings)
        X = pd.DataFrame(check_X(self, X, reset=True), copy=False)
        y, given = check_y(y, len(X)), check_weights(sample_weight, len(X))
        given, X, y = drop_zero_weights(given, X.set_axis(column_names(self), axis="columns"), y)
        cells = Cells.of(X)
        labels, self.classes_ = encode_labels(check_classes(y))
        weights = np.ones(len(labels)) if given is None else effective_weights(given)
        class_weights = np.ones(len(self.classes_))
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))

        rows, limit = (cells, labels, weights), wanted.max_conditions
        own = self._settings(CoveringSettings)
        if wanted.strategy == "published":
            evolution = self._settings(PublishedSettings)
            learnt = learn_published(*rows, evolution, limit, rng)
        elif wanted.wants_segments:
            limit = limit or MAX_SEGMENT_CONDITIONS
            learnt = learn_segments(*rows, own, limit, rng)
        else:
            if wanted.metric == "balanced_accuracy":
                class_weights = balancing_weights(labels, weights)
            learnt = learn_covering(*rows, class_weights, own, limit, rng)
        lines = describe_rules(learnt, *rows, class_weights)
        self.rules_ = RuleList(cells.columns, list(self.classes_), lines, wanted.wants_segments)
        self.n_conditions_ = self.rules_.n_conditions
        self.fitness_curves_ = [(self.classes_[label], curve) for label, curve in learnt.curves]
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Give each row the class of the first rule that it matches.

        Parameters
        ----------
        X : array-like or frame of shape (n_rows, n_columns)

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        # A rule's own class always has its highest probability.
        positions = self.predict_proba(X).argmax(axis=1)
        return self.classes_[positions]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Give each row the probabilities of the first rule that it matches.

        Parameters
        ----------
        X : array-like or frame of shape (n_rows, n_columns)

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            The classes' smoothed shares among that rule's training rows; never 0.
        """
        check_is_fitted(self, "rules_")
        X = pd.DataFrame(check_X(self, X, reset=False), copy=False)
        return self.rules_.predict_proba(X.set_axis(range(X.shape[1]), axis="columns"))

    def _settings(self, model: Any) -> Any:
        given = {name: getattr(self, name) for name in model.model_fields}
        return validate(model, {name: value for name, value in given.items() if value is not None})

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags
