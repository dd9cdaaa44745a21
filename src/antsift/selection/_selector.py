"""Ant-colony feature selection as a scikit-learn estimator."""

import time
from collections.abc import Iterator
from functools import cache
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import PositiveFloat
from sklearn.base import BaseEstimator, MetaEstimatorMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.utils import Tags, _safe_indexing, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import ThreadpoolController

from antsift.errors import InputError, suggest
from antsift.evaluation.batch_scores import CLASS_SCORES, NUMBER_SCORES
from antsift.parameters import ParameterModel, validate
from antsift.selection import diagnostics, inputs
from antsift.selection.choosing import Request, Selection, select
from antsift.selection.constraints import Constraints, column_limit, read_constraints
from antsift.selection.cosine import CosineColony
from antsift.selection.guided import GuidedColony
from antsift.selection.heuristic import COMPANY_ROWS, SHORTLIST
from antsift.selection.judge import Judge
from antsift.selection.problem import Problem, Strategy
from antsift.selection.sampling import MAX_ROWS, sample_rows, splits_within
from antsift.selection.sizing import SWEEP_QUERIES, SWEEP_REFERENCES

STRATEGIES: dict[str, Strategy] = {"guided": GuidedColony(), "cosine": CosineColony()}
_thread_pools = cache(ThreadpoolController)


class _Options(ParameterModel):
    task: Literal["auto", "classification", "regression"]
    feedback: Literal["auto", "estimator", "compiled"]
    time_budget: PositiveFloat | None


class AntColonySelector(SelectorMixin, MetaEstimatorMixin, BaseEstimator):
    """Select features with ant colonies: heuristic, colony runs, frequency list, sweep.

    `X` may be an array, a sparse matrix, or a DataFrame with gaps, text, booleans and dates. A
    text column is kept or dropped whole. Columns are given by name or by position.

    Parameters
    ----------
    estimator : scikit-learn estimator, optional
        The model to select for. It gets numbers with gaps filled and text as 0/1 columns, not
        rescaled. By default, compiled nearest neighbours on standardised columns.
    strategy : {"guided", "cosine"} or Strategy, default="guided"
        `"cosine"` is the published colony, which never sees the labels. To change a constant,
        pass for instance ``GuidedColony(iterations=30)``.
    n_features_to_select : "auto", int or float, default="auto"
        A count, a share of the columns, or as many as the sweep can justify.
    max_features : int or float, optional
        A count or share of the columns that is never exceeded.
    always_keep : list of columns, optional
    feature_groups : list or dict of lists of columns, optional
        Each group is kept or dropped whole.
    feature_costs : dict from column to cost, or one cost for each column, optional
        Only ratios matter; a column left out of a dict costs 1.
    cv : int, splitter or iterable of (train, test), optional
        The ants and the sweep predict a row from its split's training rows only. An int means
        shuffled folds, which keep `groups` whole. By default the compiled path leaves one row
        out at a time, and an estimator gets shuffled folds.
    scoring : str or callable, optional
        By default accuracy or R², or the estimator's own score.
    task : {"auto", "classification", "regression"}, default="auto"
        `"auto"` asks the estimator, then the scorer's name, then `y`.
    feedback : {"auto", "estimator", "compiled"}, default="auto"
        What scores the ants. `"compiled"` leaves only the sweep to the estimator, and is far
        faster. `"auto"` is compiled without an estimator, if `scoring` is accuracy, balanced
        accuracy, macro F1, R², MSE or MAE.
    time_budget : float, optional
        Seconds after which the best answer so far is returned; it then depends on the machine.
    n_jobs : int, optional
        Workers for the colony runs and the sweep. The result does not depend on it.
    random_state : int or RandomState, optional
    verbose : bool, default=False
        Whether to show progress.

    Attributes
    ----------
    support_ : ndarray of bool of shape (n_features_in_,)
    ranking_, order_ : ndarray of int of shape (n_features_in_,)
        Each column's place in the list, from 1; and the columns' positions, best first.
    frequencies_ : ndarray of shape (n_features_in_,)
        The share of the runs that chose each column.
    sweep_ : DataFrame
        For each `n_features`, the `score`, its `standard_error`, and the `criterion` whose
        minimum is kept. These scores are not held out: cross-validate a pipeline for that.
    run_supports_ : ndarray of bool of shape (n_runs, n_features_in_)
    stability_ : float
        The runs' agreement: 1 if they chose alike, about 0 if at random.
    stand_ins_ : dict
        For each kept column's name, ``(name, similarity)`` of dropped columns much like it.
    n_iterations_ : ndarray of int of shape (n_runs,)
        Each run's iterations; fewer than the strategy's if it stalled or ran out of time.
    task_ : str
    notes_ : list of str
        What was sampled, in words.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> AntColonySelector(max_features=2, random_state=0).fit_transform(X, y).columns.tolist()
    ['petal length (cm)', 'petal width (cm)']
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        strategy: str | Strategy = "guided",
        n_features_to_select: str | float = "auto",
        max_features: float | None = None,
        always_keep: Any = None,
        feature_groups: Any = None,
        feature_costs: Any = None,
        cv: Any = None,
        scoring: Any = None,
        task: str = "auto",
        feedback: str = "auto",
        time_budget: float | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: bool = False,
    ) -> None:
        self.estimator = estimator
        self.strategy = strategy
        self.n_features_to_select = n_features_to_select
        self.max_features = max_features
        self.always_keep = always_keep
        self.feature_groups = feature_groups
        self.feature_costs = feature_costs
        self.cv = cv
        self.scoring = scoring
        self.task = task
        self.feedback = feedback
        self.time_budget = time_budget
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Choose columns of `X`. Rows with equal `groups` never predict each other."""
        options = validate(_Options, {name: getattr(self, name) for name in _Options.model_fields})
        deadline = time.monotonic() + (options.time_budget or np.inf)
        strategy = self._strategy()
        X = inputs.as_table(X)
        target = inputs.as_target(y, X.shape[0])
        validate_data(self, X, skip_check_array=True)
        constraints = read_constraints(
            self._names(), self.always_keep, self.feature_groups, self.feature_costs
        )
        max_columns = self._max_columns(constraints)
        self.task_ = options.task
        if self.task_ == "auto":
            self.task_ = inputs.task_of(target, self.estimator, self.scoring)
        codes = inputs.target_codes(target, self.task_)

        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        splits = inputs.splits_of(self._reusable_cv(), X, codes, groups, seed)
        rows = np.arange(len(codes))
        if len(rows) > MAX_ROWS:
            rows = np.sort(sample_rows(codes, MAX_ROWS, np.random.default_rng(seed)))
            X, splits = _safe_indexing(X, rows), splits and splits_within(splits, rows, len(codes))
        numbers, sources, indicators = inputs.encoded(
            X, scale=strategy.scale and self.estimator is None
        )
        judge = self._judge(target.to_numpy()[rows])
        problem = Problem(
            numbers,
            codes[rows],
            constraints.features[sources],
            seed,
            indicators=indicators,
            prices=constraints.prices,
            required=constraints.required,
            splits=splits,
            balanced=self.scoring in ("balanced_accuracy", "f1_macro"),
            judge=None if options.feedback == "compiled" else judge,
        )
        request = Request(
            strategy,
            judge,
            self.scoring or ("r2" if self.task_ == "regression" else "accuracy"),
            max_columns,
            exact=self.n_features_to_select != "auto",
            deadline=deadline,
            n_jobs=self.n_jobs,
            verbose=bool(self.verbose),
        )
        # Sums then come out the same whatever the number of cores.
        with _thread_pools().limit(limits=1, user_api="blas"):
            self._keep(select(problem, constraints, request), constraints, max_columns)
            found = diagnostics.stand_ins(problem, sources, self.support_)
        names = self._names()
        self.stand_ins_ = {
            names[kept]: [(names[other], similarity) for other, similarity in others]
            for kept, others in found.items()
        }
        self.notes_ = list(_sampling_notes(problem, request, len(codes)))
        return self

    def _names(self) -> pd.Index:
        if hasattr(self, "feature_names_in_"):
            return pd.Index(self.feature_names_in_, dtype=object)
        return pd.Index([f"x{position}" for position in range(self.n_features_in_)], dtype=object)

    def _strategy(self) -> Strategy:
        if isinstance(self.strategy, Strategy):
            return self.strategy
        if not isinstance(self.strategy, str) or self.strategy not in STRATEGIES:
            hint = suggest(self.strategy, STRATEGIES)
            raise InputError(f"There is no strategy {self.strategy!r}. {hint}")
        return STRATEGIES[self.strategy]

    def _max_columns(self, constraints: Constraints) -> int:
        limits = {"max_features": self.max_features}
        if self.n_features_to_select != "auto":
            limits["n_features_to_select"] = self.n_features_to_select  # type: ignore[assignment]
        return min(
            column_limit(1.0 if value is None else value, name, self.n_features_in_, constraints)
            for name, value in limits.items()
        )

    def _reusable_cv(self) -> Any:
        if isinstance(self.cv, Iterator):
            # Kept as a list, so that the selector can be refitted, cloned and pickled.
            self.cv = list(self.cv)
        return self.cv

    def _judge(self, labels: np.ndarray) -> Judge | None:
        if self.estimator is not None:
            return Judge(self.estimator, self.scoring, labels)
        regress = self.task_ == "regression"
        known = (None, *(NUMBER_SCORES if regress else CLASS_SCORES))
        if self.scoring in known and self.feedback != "estimator":
            return None
        kind = KNeighborsRegressor if regress else KNeighborsClassifier
        return Judge(kind(int(np.clip(len(labels) // 4, 1, 5))), self.scoring, labels)

    def _keep(self, selection: Selection, constraints: Constraints, max_columns: int) -> None:
        features = constraints.features
        places = np.argsort(selection.order)[features]
        self.order_ = np.argsort(places, kind="stable")
        self.ranking_ = np.argsort(self.order_) + 1
        self.support_ = places < selection.n_kept
        self.frequencies_ = np.mean([run["chosen"] for run in selection.runs], axis=0)[features]
        self.frequencies_[constraints.required[features]] = 1.0
        self.run_supports_ = np.array(
            [constraints.support_of(run, max_columns) for run in selection.runs]
        )
        self.stability_ = diagnostics.stability(self.run_supports_)
        self.n_iterations_ = np.array([len(run["losses"]) for run in selection.runs])
        self.sweep_ = selection.sweep

    def transform(self, X: Any) -> Any:
        """Return the kept columns untouched; a DataFrame gives a DataFrame, matched by name."""
        check_is_fitted(self)
        if not isinstance(X, pd.DataFrame):
            return super().transform(X)
        names = getattr(self, "feature_names_in_", ())
        if len(names) == X.shape[1] and set(names) == set(X.columns):
            return X[names[self.support_]]
        validate_data(self, X, reset=False, skip_check_array=True)
        return X.iloc[:, self.support_]

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "support_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _sampling_notes(problem: Problem, request: Request, n_rows: int) -> Iterator[str]:
    strategy, used = request.strategy, len(problem.y)
    if n_rows > used:
        rare = ", in which rare classes have more than their share" if problem.n_classes else ""
        yield f"Columns were chosen on a sample of {used:,} of the {n_rows:,} rows{rare}."
    if isinstance(strategy, GuidedColony):
        if used > COMPANY_ROWS:
            yield f"Columns that matter only together were sought in {COMPANY_ROWS:,} sampled rows."
        if problem.X.shape[1] > SHORTLIST:
            yield (
                f"Only the {SHORTLIST:,} columns that do best alone were also tested together "
                "with others."
            )
        if problem.judge is None and used > strategy.references:
            yield (
                f"Each iteration scored the ants on {strategy.queries:,} newly sampled rows, "
                f"predicted from up to {strategy.references:,}."
            )
    if request.judge is None and used > SWEEP_QUERIES:
        yield (
            f"The number of columns was chosen on {SWEEP_QUERIES:,} sampled rows, "
            f"predicted from up to {SWEEP_REFERENCES:,}."
        )
