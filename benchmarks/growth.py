"""How the selector's time and memory grow with rows and columns."""

import resource
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd

from antsift import AntColonySelector
from benchmarks.timing import RESULTS, cpu_seconds

PLANTED = 5
SHAPES = {
    "rows": [(n, 100) for n in (2_000, 6_000, 20_000, 200_000)],
    "columns": [(300, n) for n in (300, 3_000, 30_000)],
}


def planted_table(n_rows: int, n_columns: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return noise in which a few columns shift with the class, and which they are."""
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(n_rows, n_columns)), rng.integers(2, size=n_rows)
    planted = rng.choice(n_columns, PLANTED, replace=False)
    X[:, planted] += y[:, None]
    return X, y, planted


def measure(grows: str, shape: tuple[int, int]) -> dict[str, object]:
    """Fit once compiled. The peak memory is the whole process's, the table included."""
    AntColonySelector().fit(*planted_table(100, 10)[:2])
    X, y, planted = planted_table(*shape)
    selector, seconds = cpu_seconds(lambda: AntColonySelector(random_state=0).fit(X, y))
    support = selector.support_
    return {
        "grows": grows,
        "rows": shape[0],
        "columns": shape[1],
        "seconds": seconds,
        "peak_mib": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
        "planted_found": int(support[planted].sum()),
        "kept": int(support.sum()),
    }


if __name__ == "__main__":
    # A fresh process for each shape, so that each peak is its own.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        tasks = [pool.submit(measure, grows, shape) for grows in SHAPES for shape in SHAPES[grows]]
        growth = pd.DataFrame(task.result() for task in tasks)
    growth.round(3).to_csv(RESULTS / "growth.csv", index=False)
    print(growth.round(2).to_string(index=False))
