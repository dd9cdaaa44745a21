"""The two searches for formulas, on planted tables: `python -m benchmarks.modern.formulas`."""

import numpy as np
import pandas as pd

from antsift import AntColonySelector
from antsift.learning.dataset import Dataset
from antsift.selection.formula_search import Chain, Residuals, find_formulas, walk_ants
from antsift.targets import as_target
from benchmarks.timing import RESULTS, cpu_seconds

ROWS, COLUMNS, TABLES = 1000, 40, 10
# Each with its number of columns.
PLANTED = {
    "noise": (0, lambda X: 0 * X.x0),
    "a / b": (2, lambda X: X.x0 / X.x1),
    "a - b": (2, lambda X: (X.x0 - X.x1).abs()),
    "a * b / c": (3, lambda X: X.x0 * X.x1 / X.x2),
}


def plain_search(found: Residuals, rng: np.random.Generator) -> dict[Chain, float]:
    """Score every pair, then the best four with every third column."""
    heads, scored = [(start,) for start in range(found.n_starts)], {}
    for _ in range(2):
        steps = [
            (head, c) for head in heads for c in range(len(found.values)) if c not in head[::2]
        ]
        steps = [(head, column) for head, column in steps if len(head) > 1 or column > head[0]]
        if not steps:
            break
        alike = found.can_add(*map(np.array, zip(*steps, strict=True)))
        chains = [
            (*head, operator, column)
            for (head, column), adds in zip(steps, alike, strict=True)
            for operator in range(0 if adds else 2, 4)
        ]
        scored |= zip(chains, found.scores(chains), strict=True)
        heads = sorted(chains, key=scored.get, reverse=True)[:4]
    return scored


SEARCHES = {"ants": walk_ants, "plain": plain_search}


def planted_table(kind: str, seed: int) -> Dataset:
    """Return lognormal columns, and classes that follow the formula and three other columns."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.lognormal(size=(ROWS, COLUMNS))).add_prefix("x")
    value = PLANTED[kind][1](X)
    odds = 4 * (value > value.median()) - 2 + np.log(X.iloc[:, -3:]).sum(axis=1) / 2
    y = rng.logistic(size=ROWS) < odds.to_numpy() * (kind != "noise")
    return Dataset(X, as_target(y.astype(int)))


def main() -> None:
    rows = []
    find_formulas(planted_table("noise", 0), 3, 0)  # Compiled before any clock starts.
    for kind, (size, _) in PLANTED.items():
        for seed in range(TABLES):
            data = planted_table(kind, seed)
            selector = AntColonySelector(random_state=seed).fit_dataset(data, stand_ins=False)
            given = (data.with_columns(selector.order_), selector.support_.sum(), seed)
            for name, search in SEARCHES.items():
                found, seconds = cpu_seconds(lambda: find_formulas(*given, search=search))  # noqa: B023
                right = sum({*each.columns} == {*data.X.columns[:size]} for each in found)
                counts = {"found": right, "others": len(found) - right, "seconds": seconds}
                rows.append({"planted": kind, "search": name} | counts)
    table = pd.DataFrame(rows).groupby(["planted", "search"], sort=False).mean().round(2)
    table.to_csv(RESULTS / "modern_formulas_planted.csv")
    print(table)


if __name__ == "__main__":
    main()
