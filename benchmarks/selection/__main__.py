"""Measure every entrant on every suite, and write the tables."""

from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd

from antsift import AntColonySelector
from antsift.selection import CosineColony, GuidedColony
from benchmarks.selection import peers, summary
from benchmarks.selection.protocol import Entrant, measure
from benchmarks.timing import RESULTS


def _ours(strategy: Any) -> Any:
    def select(X: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
        selector = AntColonySelector(strategy=strategy, feedback="neighbours", random_state=seed)
        return selector.fit(X, y).get_support(indices=True)

    return select


SUITES = ("thesis", "uci36")
_EVERYWHERE = {"thesis": 15, "uci36": 5}
ENTRANTS = {
    "guided": Entrant(_ours("guided"), _EVERYWHERE),
    "all features": Entrant(peers.all_features, _EVERYWHERE),
    "fastcan": Entrant(peers.fastcan, _EVERYWHERE),
    "light Boruta": Entrant(peers.light_boruta, {"thesis": 5}),
    "RFECV": Entrant(peers.rfecv, {"thesis": 5}),
    "cosine": Entrant(_ours(CosineColony(scale=True)), {"thesis": 5}),
    "heuristic alone": Entrant(_ours(GuidedColony(iterations=0)), {"thesis": 5}),
}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--suite", "suites", multiple=True, type=click.Choice(SUITES))
@click.option("--method", "methods", multiple=True, type=click.Choice(list(ENTRANTS)))
@click.option(
    "--progress",
    type=click.Path(path_type=Path),
    default=RESULTS.with_name("progress"),
    help="Finished fits are kept here, and not repeated. Delete it to measure afresh.",
)
def main(data: Path, suites: tuple[str, ...], methods: tuple[str, ...], progress: Path) -> None:
    """DATA holds the folder uci36. Only a whole run writes results."""
    rng = np.random.default_rng(0)
    for strategy in ("guided", "cosine"):  # Compiled before any clock starts.
        _ours(strategy)(rng.normal(size=(50, 4)), np.arange(50) % 2, 0)
    entrants = {name: ENTRANTS[name] for name in methods or ENTRANTS}
    fits = pd.DataFrame(
        fit for suite in suites or SUITES for fit in measure(suite, data, entrants, progress)
    ).reindex(columns=["suite", "dataset", "turn", "method", *summary.MEASURES])
    means = summary.by_dataset(fits)
    table = summary.by_method(means)
    print(table.round(2).to_string(index=False))
    if not suites and not methods:
        means.round(3).to_csv(RESULTS / "selection_by_set.csv", index=False)
        table.round(3).to_csv(RESULTS / "selection.csv", index=False)


if __name__ == "__main__":
    main()
