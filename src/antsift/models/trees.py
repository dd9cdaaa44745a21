"""Trees as arrays of nodes, whichever library grew them."""

import re
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from antsift._utils.compiling import kernel
from antsift.models.predictors import Encoded, Predictor
from antsift.storage.records import Array
from antsift.tables.preprocessing import MOST_CODES


@dataclass(frozen=True)
class Trees(Predictor):
    """The sum of some trees, on the codes or on the `scaled` columns in single precision.

    A node sends a row to its first child if its `feature` is at most the `threshold`, or is
    missing and `missing_left`. A node with a `category_set` of 0 or more sends it there if that
    row of `category_sets` marks its code. A negative root or child is leaf number `~child`, whose
    `values` are added to the outputs from the tree's `first_output` on.
    """

    roots: Array
    first_output: Array
    feature: Array
    threshold: Array
    missing_left: Array
    category_set: Array
    category_sets: Array
    children: Array
    values: Array
    n_outputs: int
    scaled: bool

    def __post_init__(self) -> None:
        # The kernel checks no bounds, and the arrays may come from anyone's file.
        nodes, (leaves, width) = np.arange(len(self.feature)), self.values.shape
        per_node = (self.feature, self.threshold, self.missing_left, self.category_set)
        indices = (self.roots, self.first_output, self.feature, self.category_set, self.children)
        if not (
            all(each.shape == nodes.shape for each in per_node)
            and all(each.dtype == np.int32 for each in indices)
            and self.children.shape == (len(nodes), 2)
            and self.first_output.shape == (len(self.roots),)
            and self.category_sets.shape[1:] == (MOST_CODES + 1,)
            and all(_within(each, -leaves, len(nodes)) for each in (self.roots, self.children))
            and ((self.children < 0) | (self.children > nodes[:, None])).all()
            and self.n_outputs <= 2**16
            and _within(self.first_output, 0, self.n_outputs - width + 1)
            and _within(self.category_set, -1, len(self.category_sets))
        ):
            raise ValueError("These arrays are no trees.")

    def __call__(self, X: Encoded) -> np.ndarray:
        rows = X.scaled.astype(np.float32) if self.scaled else X.codes
        if not _within(self.feature, 0, rows.shape[1]):
            raise ValueError("These trees were grown on other columns.")
        outputs = np.zeros((len(rows), self.n_outputs))
        splits = (self.feature, self.threshold, self.missing_left, self.category_set)
        _add_trees(
            np.ascontiguousarray(rows, dtype=np.float64),
            (self.roots, self.first_output, self.children, self.values),
            (*splits, self.category_sets),
            outputs,
        )
        return outputs

    @classmethod
    def from_lightgbm(cls, text: str, columns: np.ndarray, n_outputs: int) -> Self:
        """Read the raw scores of a text model that was grown on `columns` of the codes."""

        def field(name: str, dtype: type = np.int32) -> np.ndarray:
            return np.array(" ".join(re.findall(f"\n{name}=(.*)", text)).split(), dtype=dtype)

        leaves, kind = field("num_leaves"), field("decision_type")
        threshold, is_set = field("threshold", np.float64), kind & 1 > 0
        # A column that had no missing value takes one for 0.
        missing_left = np.where(kind >> 2 == 2, kind & 2 > 0, threshold >= 0) & ~is_set
        bounds = re.findall("\ncat_boundaries=(.*)", text)
        words = np.concatenate([[], *(np.diff(np.array(b.split(), int)) for b in bounds)])
        bits = np.zeros((len(words), 8), dtype="<u4")
        bits[np.arange(8) < words[:, None]] = field("cat_threshold", np.uint32)
        sets = np.unpackbits(bits.view(np.uint8), axis=1, count=MOST_CODES + 1, bitorder="little")
        # Of two classes only the second has a score, and the first's stays 0.
        in_turn = field("num_tree_per_iteration")[0]
        roots, children = _joined(np.c_[field("left_child"), field("right_child")], leaves)
        return cls(
            roots,
            (np.arange(len(leaves)) % in_turn + n_outputs - in_turn).astype(np.int32),
            columns[field("split_feature")].astype(np.int32),
            threshold,
            missing_left,
            np.where(is_set, is_set.cumsum() - 1, -1).astype(np.int32),
            sets.astype(bool),
            children,
            field("leaf_value", np.float64)[:, None],
            n_outputs,
            scaled=False,
        )

    @classmethod
    def from_scikit_learn(cls, trees: list[Any], columns: np.ndarray) -> Self:
        """Take the mean of regressors' `tree_`s that were grown on `columns` of the scaled ones."""
        parts = []
        for tree in trees:
            split = tree.children_left >= 0
            numbers = np.where(split, split.cumsum() - 1, -(~split).cumsum())
            children = numbers[np.c_[tree.children_left, tree.children_right][split]]
            parts.append((children, tree.feature[split], tree.threshold[split], tree.value[~split]))
        children, feature, threshold, values = map(np.concatenate, zip(*parts, strict=True))
        roots, children = _joined(children, np.array([tree.n_leaves for tree in trees]))
        return cls(
            roots,
            np.zeros(len(trees), np.int32),
            columns[feature].astype(np.int32),
            threshold,
            np.zeros(len(feature), bool),
            np.full(len(feature), -1, np.int32),
            np.zeros((0, MOST_CODES + 1), bool),
            children,
            values[:, :, 0] / len(trees),
            values.shape[1],
            scaled=True,
        )


def _within(numbers: np.ndarray, lowest: int, above: int) -> bool:
    return not numbers.size or bool(lowest <= numbers.min() and numbers.max() < above)


def _joined(children: np.ndarray, leaves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the roots, and the children numbered through all trees, given each tree's leaves."""
    first_leaf = leaves.cumsum() - leaves
    first_node = first_leaf - np.arange(len(leaves))
    tree = np.repeat(np.arange(len(leaves)), leaves - 1)[:, None]
    joined = np.where(children < 0, children - first_leaf[tree], children + first_node[tree])
    return np.where(leaves > 1, first_node, ~first_leaf).astype(np.int32), joined.astype(np.int32)


@kernel
def _add_trees(X: np.ndarray, trees: tuple, splits: tuple, outputs: np.ndarray) -> None:
    roots, first_output, children, values = trees
    for start in range(0, len(X), 256):
        block = np.ascontiguousarray(X[start : start + 256].T)
        leaves = np.empty((32, block.shape[1]), np.int32)
        for first in range(0, len(roots), len(leaves)):
            some = roots[first : first + len(leaves)]
            if len(children) < min(64, block.shape[1]) * len(roots):
                _by_node(block, some, children, splits, leaves)
            else:
                _by_level(block, some, children, splits, leaves)
            for tree in range(len(some)):
                for output in range(values.shape[1]):
                    column = outputs[start:, first_output[first + tree] + output]
                    for row in range(block.shape[1]):
                        column[row] += values[np.uint32(~leaves[tree, row]), output]


@kernel
def _by_node(
    block: np.ndarray, roots: np.ndarray, children: np.ndarray, splits: tuple, leaves: np.ndarray
) -> None:
    """Put all rows to every node. That vectorises, and is thrice as fast in a small tree."""
    feature, threshold, missing_left, category_set, category_sets = splits
    for tree in range(len(roots)):
        at = leaves[tree]
        at[:] = node = last = roots[tree]
        while 0 <= node <= last:
            cells, limit, gaps_left = block[feature[node]], threshold[node], missing_left[node]
            low, high = children[node, 0], children[node, 1]
            if category_set[node] < 0:
                for row in range(len(at)):
                    left = (cells[row] <= limit) | (np.isnan(cells[row]) & gaps_left)
                    at[row] = (low if left else high) if at[row] == node else at[row]
            else:
                marks = category_sets[category_set[node]]
                for row in range(len(at)):
                    left = 0 <= cells[row] <= MOST_CODES and marks[int(cells[row])]
                    at[row] = (low if left else high) if at[row] == node else at[row]
            node, last = node + 1, max(last, low, high)


@kernel
def _by_level(
    block: np.ndarray, roots: np.ndarray, children: np.ndarray, splits: tuple, leaves: np.ndarray
) -> None:
    """Move all rows down a level at a time, so that their steps do not wait for each other."""
    feature, threshold, missing_left, category_set, category_sets = splits
    moving = np.empty(block.shape[1], np.int32)
    for tree in range(len(roots)):
        for row in range(len(moving)):
            leaves[tree, row], moving[row] = roots[tree], row
        n_moving = len(moving) if roots[tree] >= 0 else 0
        while n_moving:
            n_before, n_moving = n_moving, 0
            for turn in range(n_before):
                row = np.uint32(moving[turn])  # type: ignore[assignment]
                node = np.uint32(leaves[tree, row])
                value = block[np.uint32(feature[node]), row]
                left = (value <= threshold[node]) | (np.isnan(value) & missing_left[node])
                if category_set[node] >= 0:
                    known = 0 <= value <= MOST_CODES
                    left = known and category_sets[category_set[node], int(value)]
                leaves[tree, row] = child = children[node, np.uint8(not left)]
                moving[np.uint32(n_moving)] = row
                n_moving += child >= 0
