"""The scikit-learn classifier."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from antsift.errors import InputError
from antsift.parameters import validate
from antsift.rules._columns import Cells
from antsift.rules._covering import learn_covering
from antsift.rules._published import learn_published
from antsift.rules.rule_list import build_rule_list
from antsift.rules.settings import MIN_GAIN, CoveringSettings, ListSettings, PublishedSettings


class MeparClassifier(ClassifierMixin, BaseEstimator):
    """An ordered list of if-then rules, evolved by multi-expression programming.

    The first rule that a row matches decides its class. `X` may be a DataFrame with numbers,
    text, booleans, dates and missing values, which fail every comparison. A category not seen
    in `fit` equals no known one.

    Parameters
    ----------
    strategy : {"covering", "published"}, default="covering"
        "published" is MEPAR-Miner [1]_: one rule for each class, evolved on all rows for
        sensitivity times specificity. "covering" evolves as many rules as pay for their length,
        each on the rows still uncovered, and then prunes and revises the list.
    max_conditions : int, default=None
        The most conditions in the whole list.
    metric : {"accuracy", "balanced_accuracy"}, default="accuracy"
        What "covering" aims at. The second weighs every class alike, which gives rare classes
        their rules; probabilities are then those of equally common classes.
    min_gain : float, default=0.0005
        With "covering", the share of the majority guess's errors that each condition must put
        right, at the least. Raise it for a shorter list.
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

    def fit(self, X: Any, y: Any) -> Self:
        """Mine the rules from `X` of shape (n_rows, n_columns) and its classes `y`."""
        wanted = self._settings(ListSettings)
        cells = Cells.of(self._frame(X, reset=True))
        labels = self._encode_target(y)
        check_consistent_length(range(cells.n_rows), labels)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))

        weights = np.ones(len(self.classes_))
        if wanted.strategy == "published":
            evolution = self._settings(PublishedSettings).evolution()
            learnt = learn_published(cells, labels, evolution, wanted.max_conditions, rng)
        else:
            if wanted.metric == "balanced_accuracy":
                weights = _balancing_weights(np.bincount(labels))
            own = self._settings(CoveringSettings)
            learnt = learn_covering(
                cells, labels, weights, own.evolution(), wanted.max_conditions, own.min_gain, rng
            )
        self.rules_ = build_rule_list(learnt, cells, labels, self.classes_, weights)
        self.n_conditions_ = self.rules_.n_conditions
        self.fitness_curves_ = [(self.classes_[label], curve) for label, curve in learnt.curves]
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return the class of the first rule that each row matches."""
        # A rule's own class always has its highest probability.
        positions = self.predict_proba(X).argmax(axis=1)
        return self.classes_[positions]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the classes' smoothed shares among the training rows of each row's rule."""
        check_is_fitted(self, "rules_")
        frame = self._frame(X, reset=False)
        return self.rules_.predict_proba(frame.set_axis(range(frame.shape[1]), axis="columns"))

    def _settings(self, model: Any) -> Any:
        given = {name: getattr(self, name) for name in model.model_fields}
        return validate(model, {name: value for name, value in given.items() if value is not None})

    def _frame(self, X: Any, *, reset: bool) -> pd.DataFrame:
        if isinstance(X, pd.DataFrame) and not X.empty:
            validate_data(self, X, reset=reset, skip_check_array=True)
            return X
        if isinstance(X, list | tuple):
            # NumPy would turn the numbers beside any text into text.
            X = np.array(X, dtype=object)
        array = validate_data(self, X, reset=reset, dtype=None, ensure_all_finite="allow-nan")
        names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(array.shape[1])])
        return pd.DataFrame(array, columns=names, copy=False)

    def _encode_target(self, y: Any) -> np.ndarray:
        if y is None:
            raise InputError("MeparClassifier requires y to be passed, but the target y is None.")
        if pd.isna(np.asarray(y, dtype=object)).any():
            raise InputError("y has missing values (NaN). Leave out the rows that have no class.")
        values = column_or_1d(y.to_numpy() if isinstance(y, pd.Series) else y, warn=True)
        check_classification_targets(values)
        self.classes_, labels = np.unique(values, return_inverse=True)
        return labels

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags


def _balancing_weights(sizes: np.ndarray) -> np.ndarray:
    """Weigh the classes alike, with a total of Kish's effective sample size.

    Otherwise a few heavy rows of a rare class would pass for strong evidence.
    """
    return len(sizes) / np.sum(1 / sizes) / sizes
