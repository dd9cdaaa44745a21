"""The user's terms: columns that must stay, that go together, and that cost more."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd

from antsift.errors import InputError
from antsift.learning.validation import check_feature_count, column_position


@dataclass(frozen=True)
class Constraints:
    """Each column's feature, which a group shares; which are required; and their prices.

    A price is in units of the median column's cost.
    """

    features: np.ndarray
    required: np.ndarray
    prices: np.ndarray

    @classmethod
    def none(cls, n_columns: int) -> Self:
        """Return the terms on which any column may be dropped by itself, and all cost the same."""
        return cls(np.arange(n_columns), np.zeros(n_columns, dtype=bool), np.ones(n_columns))

    @property
    def sizes(self) -> np.ndarray:
        """How many columns each feature has."""
        return np.bincount(self.features)

    def within(self, order: np.ndarray, max_columns: int) -> np.ndarray:
        """Return as much of `order` as fits in `max_columns`, passing over groups too large."""
        if max_columns >= len(self.features):
            return order
        kept, room = [], max_columns
        for feature, size in zip(order, self.sizes[order], strict=True):
            if size <= room:
                kept.append(feature)
                room -= size
            elif not room:
                break
        return np.array(kept, dtype=np.int64)

    def support_of(self, run: Mapping[str, np.ndarray], max_columns: int) -> np.ndarray:
        """Return which columns a colony run chose, brought within the terms."""
        route = run["route"][np.argsort(~self.required[run["route"]], kind="stable")]
        fitting = self.within(route, max_columns)
        n_chosen = np.count_nonzero((run["chosen"] | self.required)[fitting])
        return np.isin(self.features, fitting[: max(n_chosen, 1)])


def read_constraints(
    names: pd.Index, always_keep: Any, feature_groups: Any, feature_costs: Any
) -> Constraints:
    """Resolve the selector's arguments against the columns' `names`."""
    features = _features_of_columns(names, feature_groups)
    required = np.zeros(features.max() + 1, dtype=bool)
    required[features[_positions(names, always_keep, "always_keep")]] = True
    costs = _costs(names, feature_costs)
    typical = np.median(costs[costs > 0]) if costs.any() else 1.0
    return Constraints(features, required, np.bincount(features, costs) / typical)


def read_limit(value: Any, argument: str, constraints: Constraints) -> int:
    """Return a count, or a share of the columns, as a count that the constraints can meet."""
    limit = check_feature_count(argument, value, len(constraints.features))
    needed = constraints.sizes[constraints.required].sum()
    if needed > limit:
        raise InputError(
            f"always_keep needs {needed} columns, and {argument} allows {limit}. "
            f"Raise {argument} or keep fewer."
        )
    if constraints.sizes.min() > limit:
        raise InputError(f"Every group is larger than {argument}={limit}. Raise it.")
    return limit


def _positions(names: pd.Index, entries: Any, argument: str) -> list[int]:
    if entries is None:
        return []
    if isinstance(entries, str) or not isinstance(entries, Iterable):
        entries = [entries]
    return [column_position(names, entry, argument) for entry in entries]


def _features_of_columns(names: pd.Index, groups: Any) -> np.ndarray:
    if isinstance(groups, Mapping):
        groups = groups.values()
    groups = [] if groups is None else list(groups)
    if any(isinstance(group, str) or not isinstance(group, Iterable) for group in groups):
        raise InputError("feature_groups must be lists of columns, such as [['x', 'y'], [3, 4]].")
    firsts, grouped = np.arange(len(names)), set[int]()
    for group in groups:
        members = set(_positions(names, group, "feature_groups"))
        for twice in members & grouped:
            raise InputError(f"Column {names[twice]!r} is in two feature_groups. Merge them.")
        grouped |= members
        firsts[list(members)] = min(members, default=0)
    return np.unique(firsts, return_inverse=True)[1]


def _costs(names: pd.Index, given: Any) -> np.ndarray:
    costs = np.ones(len(names), dtype=object)
    if isinstance(given, Mapping | pd.Series):
        for entry, cost in given.items():
            costs[column_position(names, entry, "feature_costs")] = cost
    elif given is not None:
        if np.shape(given) != costs.shape:
            raise InputError(
                f"feature_costs must have one cost for each of the {len(names)} columns, "
                "or be a dict from columns to costs."
            )
        costs[:] = given
    for name, cost in zip(names, costs, strict=True) if given is not None else ():
        if not isinstance(cost, Real) or not 0 <= float(cost) < np.inf:
            raise InputError(f"The cost of {name!r} must be a number from 0, not {cost!r}.")
    return costs.astype(float)
