"""Whether `select`'s promise holds on invented tables that would mislead, and what checks cost.

python -m benchmarks.checks coverage cost
"""

import argparse
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import antsift
from antsift.evaluation.metrics import METRICS
from antsift.results.options import SelectOptions
from antsift.tables.screening import screen_columns
from antsift.tables.table import Table
from antsift.workflows.select.planning import plan_selection
from benchmarks import misleading_tables as invented
from benchmarks.timing import RESULTS, cpu_seconds

Row = dict[str, Any]


def coverage(seeds: range) -> Iterator[Row]:
    """Yield what is promised for fresh rows of each misleading table, and what came.

    The promise is the headline's, or that of a warning under it that has an interval.
    """
    for seed, make in product(seeds, invented.MISLEADING):
        frame, fresh = make(np.random.default_rng(seed))
        metric = "r2" if frame["y"].dtype.kind == "f" else "accuracy"
        result = antsift.select(frame, "y", seed=seed, workers=1, progress=False)
        answer, predicted = result.to_dict(), result.predict(fresh.drop(columns="y"))
        promise = (answer["scores"][metric], *answer["score_intervals"][metric])
        for other in answer["other_scores"]:
            if other["kind"] in ("group", "time") and other["metric"] == metric:
                promise = (other["score"], other["low"], other["high"])
        delivered = METRICS[metric].function(
            fresh["y"].to_numpy(), predicted["prediction"].to_numpy()
        )
        row = {
            "table": make.__name__,
            "seed": seed,
            "acted": bool(answer["assumed"]),
            "warned": bool(answer["warnings"]),
            **dict(zip(("promised", "low", "high"), promise, strict=True)),
            "fresh": delivered,
            "covered": promise[1] <= delivered <= promise[2],
        }
        if "prediction_low" in predicted:
            inside = fresh["y"].between(predicted["prediction_low"], predicted["prediction_high"])
            row["in_range"] = inside.mean()
        yield row


def cost() -> Iterator[Row]:
    """Yield the CPU seconds of screening and planning a small, a wide and a long table."""
    for rows, columns in ((5_000, 60), (100, 50_000), (1_000_000, 100)):
        values = np.random.default_rng(0).standard_normal((rows, columns))
        X = pd.DataFrame(values, copy=False).add_prefix("x")
        table = Table("t", X, (X["x0"] + X["x1"] > 0).rename("y"))
        yield {
            "table": f"{rows} x {columns}",
            "screening": cpu_seconds(partial(screen_columns, X))[1],
            "plan": cpu_seconds(partial(plan_selection, table, SelectOptions(), 0))[1],
        }


@threadpool_limits.wrap(limits=1)
def main() -> None:
    """Run the parts named on the command line, and store each as a CSV file."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=["coverage", "cost"])
    parser.add_argument("--repeats", type=int, default=4, help="tables of each misleading kind")
    arguments = parser.parse_args()
    parts = {"coverage": partial(coverage, range(arguments.repeats)), "cost": cost}
    for part in arguments.parts:
        result = pd.DataFrame(parts[part]()).round(3)
        result.to_csv(RESULTS / f"checks_{part}.csv", index=False)
        if part == "coverage":
            result = result.drop(columns="seed").groupby("table", sort=False).mean().reset_index()
        print(result.to_string(index=False))


if __name__ == "__main__":
    main()
