"""Ant-colony feature selection as a scikit-learn estimator."""

import time
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, effective_n_jobs
from pydantic import Field, PositiveFloat
from sklearn.base import BaseEstimator, MetaEstimatorMixin
from sklearn.utils import Tags
from sklearn.utils.metadata_routing import get_routing_for_object
from tqdm import tqdm

from antsift._utils import frames
from antsift._utils.parameters import ParameterModel, validate
from antsift._utils.threads import one_blas_thread
from antsift.errors import InputError, suggest
from antsift.evaluation.splits import Split, splits_within
from antsift.learning.dataset import Dataset
from antsift.learning.validation import check_weights, check_X, check_y, column_names
from antsift.selection import _arguments, diagnostics
from antsift.selection._constraints import Constraints, column_limit, read_constraints
from antsift.selection._heuristic import INTERACTION_ROWS, SHORTLIST
from antsift.selection._mixin import ColumnSelectorMixin
from antsift.selection.cosine import CosineColony
from antsift.selection.feedback.estimator import Refitter, family_of, with_fitting_table
from antsift.selection.guided import GuidedColony
from antsift.selection.problem import MAX_ROWS, Arrays, Problem, Strategy
from antsift.selection.searches import SEARCHES
from antsift.selection.stages import (
    TOLERANCE,
    Selection,
    choose_subset,
    default_limit,
    make_problem,
    sampled_rows,
    seed_of,
)
from antsift.tables.frame_types import with_types
from antsift.targets import Survival, Target

STRATEGIES: dict[str, Strategy] = {"guided": GuidedColony(), "cosine": CosineColony(), **SEARCHES}
# The share of a time budget that the colony runs may take.
_SEARCH_SHARE = 0.5


class _Options(ParameterModel):
    task: Literal["auto", "classification", "regression"]
    feedback: Literal["auto", "trees", "linear", "neighbours", "estimator", "compiled"]
    tolerance: Annotated[float, Field(ge=0, le=1)] | Literal["auto"]
    time_budget: PositiveFloat | None


@dataclass(frozen=True)
class _Input:
    """The checked arguments of a fit. `own_table` is the table as an estimator should get it."""

    table: Any
    own_table: Any
    y: pd.Series
    groups: Any
    weights: np.ndarray | None
    cv: Any
    task: str
    trend_free: tuple[str, ...] = ()
    kind: Target | None = None

    @property
    def rows(self) -> np.ndarray:
        return np.arange(len(self.y)) if self.weights is None else np.flatnonzero(self.weights)


class AntColonySelector(ColumnSelectorMixin, MetaEstimatorMixin, BaseEstimator):
    """Select features with ant colonies: heuristic, colony runs, frequency list, sweep, subset.

    `X` may be an array, a sparse matrix, or a pandas, polars or Arrow frame with missing values,
    text, booleans and dates. A column is kept or dropped whole, and is given by name or position.

    Parameters
    ----------
    estimator : scikit-learn estimator, optional
        The model to select for: it scores the sweep, and the ants follow its family. It gets the
        columns as they are if it can fit them, and otherwise imputed and one-hot encoded.
    strategy : str or Strategy, default="guided"
        `"cosine"` is the published colony, which never sees the labels. `"genetic"`, `"swarm"`,
        `"grey_wolf"` and `"nsga2"` are published rivals. To change a constant, pass for
        instance ``GuidedColony(iterations=30)``.
    n_features_to_select : "auto", int or float, default="auto"
        A count, a share of the columns, or the fewest that `tolerance` allows. The subset of a
        given size is searched for, and need not be part of a larger one.
    tolerance : "auto" or float, default="auto"
        The share of the best score's lead over guessing that may be given up for fewer features.
        `"auto"` gives up 0.005 of R² or of the Brier skill score, and at most 5% of the lead.
    max_features : int or float, optional
        A count or share of the columns that is never exceeded. With more columns than rows, the
        default is a tenth of them, or 200 if that is more.
    always_keep : list of columns, optional
    feature_groups : list or dict of lists of columns, optional
        Each group is kept or dropped whole.
    feature_costs : dict from column to cost, or one cost for each column, optional
        Only ratios matter; a column left out of a dict costs 1.
    cv : int, splitter or iterable of (train, test), optional
        The ants and the sweep predict a row from its split's training rows only. An int means
        shuffled folds, which keep `groups` whole; five by default.
    scoring : str or callable, optional
        A scikit-learn scorer or its name, or a metric of `antsift select` such as `"mae"`. By
        default the Brier score or the squared error, or the estimator's own score. Of two classes,
        `"f1"`, `"precision"` and `"recall"` are those of class 1, or else of the last in order.
    task : {"auto", "classification", "regression"}, default="auto"
        `"auto"` asks the estimator, then the scorer's name, then `y`.
    feedback : {"auto", "trees", "linear", "neighbours", "estimator", "compiled"}, default="auto"
        What scores the ants: boosted trees, ridge regression, nearest neighbours, or refits of
        `estimator`. `"auto"` follows the estimator's family, and refits one of no known family;
        without an estimator it takes what suits the table. `"compiled"` is `"auto"` that never
        refits.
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
        For each `n_features`: the `score` (by default accuracy or R²) and its `standard_error`,
        the `loss` as a share of the baseline's, and the `criterion` whose first minimum is kept.
        The count is chosen on these scores: cross-validate a pipeline for a held-out one.
    feedback_ : str
        What scored the ants.
    run_supports_ : ndarray of bool of shape (n_runs, n_features_in_)
    stability_ : float
        The runs' agreement: 1 if they chose alike, about 0 if at random.
    stand_ins_ : dict
        For each kept column's name, ``(name, similarity)`` of dropped columns much like it.
    n_iterations_ : ndarray of int of shape (n_runs,)
        Each run's iterations; fewer than the strategy's if it stalled or ran out of time.
    task_ : str
    notes_ : list of str
        What was sampled, and whether no small subset would do, in words.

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
        tolerance: str | float = TOLERANCE,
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
        self.tolerance = tolerance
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

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Choose columns of `X`.

        Parameters
        ----------
        X : array-like, sparse matrix or frame of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            Classes, a quantity, or scikit-survival's structured array of events and times; rows
            go by position.
        groups : array-like of shape (n_samples,), optional
            Rows with equal groups never predict each other.
        sample_weight : array-like of shape (n_samples,), optional
            What each row counts for. A weight of zero leaves the row out.

        Returns
        -------
        self
        """
        table = check_X(self, X, reset=True, min_rows=2)
        task, weights = self.task, check_weights(sample_weight, table.shape[0])
        if isinstance(y, np.ndarray) and y.dtype.names:
            (y, weights), task = self._as_rates(y, weights, table.shape[0]), "regression"
        target = check_y(y, table.shape[0])
        own_table = X if frames.is_frame(X) else table
        given = _Input(with_types(table), own_table, target, groups, weights, self.cv, task)
        self._fit(given)
        if self.task_ == "classification":
            _arguments.warn_of_tiny_classes(target[given.rows])
        return self

    def _as_rates(self, y: np.ndarray, weights: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
        """Return events and times in the plain form that the ants take, and its weights."""
        if self.estimator is not None or self.scoring is not None:
            raise InputError("A structured y takes no estimator or scoring. Drop them.")
        weights = np.ones(len(y)) if weights is None or len(y) != n_rows else weights
        target, (rates, factors) = Survival.of_records(y[weights > 0]), np.zeros((2, len(y)))
        rates[weights > 0], factors[weights > 0] = target.surrogate.values, target.surrogate_weights
        return rates, weights * factors

    def fit_dataset(self, data: Dataset, *, stand_ins: bool = True) -> Self:
        """Choose columns of a `Dataset`, whose target and folds replace `task` and `cv`.

        At a fixed size, `sweep_` has that size alone.
        """
        table, target = check_X(self, data.X, reset=True, min_rows=2), data.target
        related = data.groups is not None and 1 < len(np.unique(data.groups)) < len(data)
        periods = None
        if data.times is not None:
            periods = data.splitter(seed_of(self.random_state)).split_for_tuning(target, 3)
        given = _Input(
            table,
            data.X,
            pd.Series(target.values if target.labels else target.matrix[:, 0]),
            data.groups if related else None,
            check_weights(data.weights, len(data)),
            periods,
            "classification" if target.labels else "regression",
            data.trend_free,
            None if target.labels else target,
        )
        return self._fit(given, sweep_all=False, stand_ins=stand_ins)

    def _fit(self, given: _Input, *, sweep_all: bool = True, stand_ins: bool = True) -> Self:
        options = validate(_Options, {name: getattr(self, name) for name in _Options.model_fields})
        strategy, names = self._strategy(), column_names(self)
        deadline = time.monotonic() + (options.time_budget or np.inf)
        constraints = read_constraints(
            names, self.always_keep, self.feature_groups, self.feature_costs
        )
        max_columns = self._max_columns(constraints)
        wanted_size = 0 if self.n_features_to_select == "auto" else max_columns
        problem, rows = self._problem(given, constraints, wanted_size)
        if self.max_features is None and not problem.wanted_size:
            max_columns = default_limit(problem, constraints)
        with one_blas_thread():
            heuristic = strategy.heuristic(problem)
            runs = self._run_colonies(strategy, problem, heuristic)
            subset = choose_subset(
                problem,
                strategy,
                heuristic,
                runs,
                strategy.frequency_list(runs, problem.seed)["feature"].to_numpy(),
                tolerance=options.tolerance,
                constraints=constraints,
                max_columns=max_columns,
                deadline=deadline,
                n_jobs=self.n_jobs,
                sweep_all=sweep_all,
            )
            self._set_attributes(subset, constraints, max_columns)
            self.stand_ins_ = {}
            if stand_ins:
                relevance = heuristic.get("relevance", -np.argsort(subset.order))
                columns = np.argsort(-relevance[constraints.features], kind="stable")
                self.stand_ins_ = diagnostics.stand_ins(problem, names, self.support_, columns)
        splits = problem.run_splits(len(runs)) if all("unseen" in run for run in runs) else []
        self._run_splits = [(rows[train], rows[test]) for train, test in splits]
        self.notes_ = list(self._notes(problem, strategy, len(given.rows), max_columns))
        return self

    def _problem(
        self, given: _Input, constraints: Constraints, wanted_size: int
    ) -> tuple[Problem, np.ndarray]:
        """Settle the task, the splits and what scores them; also return the rows that are used."""
        seed, strategy = seed_of(self.random_state), self._strategy()
        table, own_table, y, rows = given.table, given.own_table, given.y, given.rows
        self.task_ = _arguments.task_of(given.task, y[rows], self.estimator, self.scoring)
        codes, classes = _arguments.target_codes(y[rows], self.task_)
        scoring = _arguments.scorer_of(self.scoring, classes)
        splits = _arguments.splits_of(given.cv, table, y, rows, codes, given.groups, seed)
        if len(rows) > MAX_ROWS:
            drawn = sampled_rows(codes, seed)
            splits = splits and splits_within(splits, drawn, len(rows))
            rows, codes = rows[drawn], codes[drawn]
        if len(rows) < len(y):
            table, own_table = frames.take(table, rows), frames.take(own_table, rows)
        weights = None if given.weights is None else given.weights[rows]

        estimator, refitter = self.estimator, None
        if estimator is None and _arguments.needs_estimator(self.feedback, scoring):
            estimator = _arguments.default_estimator(self.task_, len(rows))
        if estimator is not None:
            known = (own_table, constraints.features, y.to_numpy()[rows], weights)
            refitter = with_fitting_table(Refitter(estimator, scoring, *known), table)
        turns = -(-strategy.runs // effective_n_jobs(self.n_jobs))
        problem, _ = make_problem(
            table,
            codes,
            strategy,
            seed,
            constraints.features,
            prices=constraints.prices,
            required=constraints.required,
            splits=splits,
            independent=_arguments.are_independent(given.cv, given.groups),
            balanced=self.task_ == "classification" and scoring in _arguments.BALANCED,
            judge=refitter,
            run_seconds=_SEARCH_SHARE * (self.time_budget or np.inf) / turns,
            weights=weights,
            feedback=self._feedback(self.feedback),
            metric=_arguments.metric_of(scoring, classes),
            wanted_size=wanted_size,
            trend_free=given.trend_free,
            kind=None if given.kind is None else given.kind.take(rows),
        )
        return problem, rows

    def run_choices(self) -> list[tuple[np.ndarray, Split]]:
        """Return each run's columns, with the rows that it learnt from and those it held out."""
        return [*zip(map(np.flatnonzero, self.run_supports_), self._run_splits, strict=False)]

    def set_params(self, **params: Any) -> Self:
        """Set parameters; those like ``strategy__iterations`` go to a copy of the strategy."""
        nested = {key: params.pop(key) for key in list(params) if key.startswith("strategy__")}
        super().set_params(**params)
        if nested:
            strategy = self._strategy()
            changes = {key.removeprefix("strategy__"): value for key, value in nested.items()}
            self.strategy = validate(type(strategy), strategy.get_params() | changes, "strategy")
        return self

    def get_metadata_routing(self) -> Any:
        """Return the metadata requests, among which are `groups` if `cv` is a group splitter."""
        requests = super().get_metadata_routing()
        by_group = get_routing_for_object(self.cv).consumes("split", ["groups"])
        if by_group and requests.fit.requests["groups"] is None:
            requests.fit.add_request(param="groups", alias=True)
        return requests

    def __sklearn_clone__(self) -> Self:
        # A generator of splits can be neither copied nor pickled, but the list of them can.
        twin = copy(self)
        return super(AntColonySelector, twin).__sklearn_clone__()

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"cv": _arguments.listed(self.cv)}

    def _feedback(self, asked: str) -> str:
        if asked not in ("auto", "compiled"):
            return asked
        refits = asked == "auto" and self.estimator is not None
        return family_of(self.estimator) or ("estimator" if refits else "auto")

    def _run_colonies(
        self, strategy: Strategy, problem: Problem, heuristic: Arrays
    ) -> list[Arrays]:
        # The kernels release the GIL; an estimator may not.
        prefer = "processes" if problem.feedback == "estimator" else "threads"
        runs = Parallel(self.n_jobs, prefer=prefer, return_as="generator")(
            delayed(strategy.run)(problem, heuristic, number) for number in range(strategy.runs)
        )
        return list(tqdm(runs, "Colony runs", strategy.runs) if self.verbose else runs)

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

    def _set_attributes(
        self, subset: Selection, constraints: Constraints, max_columns: int
    ) -> None:
        features, runs = constraints.features, subset.runs
        places = np.argsort(subset.order)[features]
        self.order_ = np.argsort(places, kind="stable")
        self.ranking_ = np.argsort(self.order_) + 1
        self.support_ = places < subset.n_kept
        self.frequencies_ = np.mean([run["chosen"] for run in runs], axis=0)[features]
        self.frequencies_[constraints.required[features]] = 1.0
        self.run_supports_ = np.array([constraints.support_of(run, max_columns) for run in runs])
        self.stability_ = diagnostics.stability(self.run_supports_)
        self.n_iterations_ = np.array([len(run["losses"]) for run in runs])
        self.sweep_, self.feedback_ = subset.sweep, subset.feedback

    def _notes(
        self, problem: Problem, strategy: Strategy, n_rows: int, limit: int
    ) -> Iterator[str]:
        used, kept = len(problem.y), int(self.support_.sum())
        if n_rows > used:
            rare = ", in which rare classes have more than their share" if problem.n_classes else ""
            yield f"Columns were chosen on a sample of {used:,} of the {n_rows:,} rows{rare}."
        if isinstance(strategy, GuidedColony):
            if used > INTERACTION_ROWS:
                yield (
                    "Columns that matter only together were sought in "
                    f"{INTERACTION_ROWS:,} sampled rows."
                )
            if problem.X.shape[1] > SHORTLIST:
                yield (
                    f"Only the {SHORTLIST:,} columns that do best alone were also tested together "
                    "with others."
                )
        if problem.wanted_size or self.max_features is not None:
            return
        if kept == limit < self.n_features_in_:
            yield (
                "No small subset will do: shorter lists scored worse, or changed with the rows. "
                f"So {kept:,} columns were kept, the default limit for a table with more columns "
                "than rows. A maximum number of features replaces that limit."
            )
        elif kept > max(10, min(self.n_features_in_ / 2, 50)):
            yield (
                f"No small subset will do: fewer than {kept:,} columns scored worse. A larger "
                "tolerance trades score for fewer columns."
            )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        return tags
