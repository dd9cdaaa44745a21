"""The page of `replication`."""

from collections import Counter
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from antsift.evaluation.ranking import FAILS, HOLDS
from antsift.reports.latex import latex_table
from antsift.reports.page import Page, named, render_page
from antsift.studies import published
from antsift.studies.comparison.rivals import LABELS
from antsift.studies.replication.analysis import COUNTS, NEGLIGIBLE, TOLERANCE, Controls, gain
from antsift.studies.replication.claims import LEAK, MOSTLY, SELDOM, Judged
from antsift.studies.replication.experiments import CLASSIFIERS
from antsift.studies.replication.figures import SHORT_TITLES, agreement_figure, gains_figure
from antsift.tables.table import Table

_QUANTITIES = {
    "all_features": "All features",
    "best_score": "Best score",
    "best_k": "Best count",
    "lowest_cell": "Lowest cell",
    "highest_cell": "Highest cell",
}
_PROTOCOLS = {"holdout": "five splits", "10fold": "ten folds"}
_METRICS = {"accuracy": "accuracy", "f1": "F-score"}


def replication_latex(judged: dict[str, list[Judged]]) -> str:
    """Return each claim with its verdict and its first piece of evidence, a table a source."""
    claims = pd.DataFrame(judged["claims"]).rename(columns=str.title)
    claims["Measured"] = claims["Evidence"].str[0]
    return "\n".join(
        latex_table(
            rows[["Claim", "Verdict", "Measured"]],
            f"Claims ({source}) and verdicts, with 5-NN and the linear SVM on unscaled columns "
            "unless a claim names others.",
            f"replication-{source}",
        )
        for source, rows in claims.groupby("Source", sort=False)
    )


def _texts(cells: pd.DataFrame) -> pd.DataFrame:
    """Add each cell's figures as text: scores in per cent, counts as they are."""

    def shown(cell: Any) -> dict[str, str]:
        scale, digits = (1, 0) if cell.quantity in COUNTS else (100, 1)
        ours = f"{scale * cell.ours:.{digits}f} ± {scale * cell.spread:.{digits}f}"
        return {
            "published": f"{scale * cell.published:.{digits + (cell.study == 'UFSACO paper')}f}",
            "ours": ours if cell.seeds else "not run",
            "agreement": cell.agreement,
        }

    return cells.assign(shown=[shown(cell) for cell in cells.itertuples()])


def _grid(
    title: str, cells: pd.DataFrame, columns: str, labels: dict[str, str], rows: str = "dataset"
) -> dict[str, Any]:
    grid = cells.pivot(index=rows, columns=columns, values="shown")
    grid = grid.loc[cells[rows].unique(), [name for name in labels if name in grid]]
    return {"title": title, "cells": grid.rename(columns=labels)}


def _published_grids(cells: pd.DataFrame) -> dict[str, list[dict[str, Any]]]:
    cells = _texts(cells)
    sizes = published.fixed_sizes()
    sized = cells.assign(dataset=[f"{name} ({sizes[name]})" for name in cells["dataset"]])
    sweeps = cells.query("study == 'sweep'").groupby(
        ["table", "classifier", "protocol", "metric"], sort=False
    )
    paper = sized.query("study == 'UFSACO paper'").groupby("classifier", sort=False)
    longer = cells[cells["study"].str.endswith("iterations")]
    thesis = [
        _grid(
            f"Table {table}: {SHORT_TITLES[name]}, {_PROTOCOLS[protocol]}, {_METRICS[metric]}",
            rows,
            "quantity",
            _QUANTITIES,
        )
        for (table, name, protocol, metric), rows in sweeps
    ]
    thesis += [
        _grid(
            "Accuracy at fixed sizes (in brackets)",
            sized.query("study == 'fixed size'"),
            "classifier",
            SHORT_TITLES,
        ),
        _grid("The range of the tuning", cells.query("study == 'tuning'"), "quantity", _QUANTITIES),
        _grid("More iterations on WDBC", longer, "quantity", _QUANTITIES, rows="study"),
    ]
    return {
        "thesis": thesis,
        "ufsaco": [_grid(SHORT_TITLES[name], rows, "method", LABELS) for name, rows in paper],
    }


def _summary(runs: pd.DataFrame, labels: dict[str, str], counts: tuple[str, ...] = ()) -> Any:
    """Return the mean ± standard deviation over the seeds, by classifier and data set."""
    scaled = runs[list(labels)] * [1 if name in counts else 100 for name in labels]
    grouped = scaled.groupby(["classifier", "dataset"], sort=False)
    texts = grouped.mean().map("{:.1f}".format) + grouped.std().map(" ± {:.1f}".format)
    texts = texts.loc[list(CLASSIFIERS)].rename(index=SHORT_TITLES, level="classifier")
    return texts.rename(columns=labels).rename_axis(["Classifier", "Data set"]).reset_index()


def _gains(runs: pd.DataFrame, pairs: dict[str, tuple[str, str]]) -> Any:
    return gains_figure(
        {
            name: {
                label: gain(runs.loc[name][first], runs.loc[name][second])
                for label, (first, second) in pairs.items()
            }
            for name in CLASSIFIERS
        }
    )


def _control_sections(controls: Controls) -> dict[str, Any]:
    over_random = {"η = d": ("cosine", "random"), "η = 1/d": ("inverse", "random")}
    over_all = {
        "best of a sweep": ("best", "all_features"),
        "held out": ("heldout", "all_features"),
    }
    held_out = {
        "all_features": "All features",
        "best": "Best of a sweep",
        "heldout": "Held out",
        "heldout_k": "Its count",
    }
    rivals = {"cosine": "The colony"} | {
        name: LABELS[name] for name in ("ufsaco", "rsm", "mutual_correlation", "random")
    }
    added = {
        "nothing": "As it is",
        "row number": "With the row number",
        "shuffled row number": "With it shuffled",
    }
    averages = {
        "f1_macro": "Mean over classes",
        "f1_weighted": "Weighted by class size",
        "f1_largest": "Largest class",
    }
    return {
        "orders": _summary(
            controls.orders, {"cosine": "η = d", "inverse": "η = 1/d", "random": "Random order"}
        ),
        "orders_figure": named(_gains(controls.orders, over_random), "orders"),
        "held_out": _summary(controls.held_out, held_out, counts=("heldout_k",)),
        "held_out_figure": named(_gains(controls.held_out, over_all), "held_out"),
        "fixed_sizes": _summary(controls.fixed_sizes, rivals),
        "row_number": _summary(controls.row_number, added),
        "f1": _summary(controls.f1, averages),
    }


def conclusions(claims: list[Judged], controls: Controls) -> list[str]:
    """Return what a reader should know first, each sentence as the verdicts have it."""
    verdicts = {claim["id"]: claim["verdict"] for claim in claims}

    def points(runs: pd.DataFrame, first: str, second: str) -> str:
        knn, svm = (gain(runs.loc[name][first], runs.loc[name][second]) for name in CLASSIFIERS)
        return f"{100 * knn.mean:+.1f} points with 5-NN and {100 * svm.mean:+.1f} with the SVM"

    def found(prefix: str) -> Counter:
        return Counter(verdict for name, verdict in verdicts.items() if name.startswith(prefix))

    helps = {HOLDS: "helps", FAILS: "does not help"}
    beats = {HOLDS: "beats", FAILS: "does no better than"}
    random = set(found("beats_random_"))
    sentences = [
        f"On new rows, selection {_if_agreed(set(found('selection_helps_')), helps, 'may help')}: "
        f"{points(controls.held_out, 'heldout', 'all_features')}. The best of a sweep, which the "
        f"thesis reports, shows {points(controls.held_out, 'best', 'all_features')}.",
        f"The colony's list {_if_agreed(random, beats, 'is not shown to beat')} a random order: "
        f"{points(controls.orders, 'cosine', 'random')}.",
    ]
    for prefix, what in {"gain_": "gains from selection", "lead_": "leads over rivals"}.items():
        if (tally := found(prefix))[HOLDS] or tally[FAILS]:
            sentences.append(
                f"Of its {tally.total()} stated {what} we reach {tally[HOLDS] or 'none'}, and "
                f"fall short of {tally[FAILS] or 'none'}."
            )
    sentences += [
        "Its almost perfect score on Spambase cannot be repeated"
        + (", except by adding the row number." if LEAK in claim["evidence"] else ".")
        for claim in claims
        if (claim["id"], claim["verdict"]) == ("spambase", FAILS)
    ]
    return sentences


def _if_agreed(verdicts: set[str], words: dict[str, str], otherwise: str) -> str:
    return words.get(verdicts.pop(), otherwise) if len(verdicts) == 1 else otherwise


def replication_page(
    claims: list[Judged],
    cells: pd.DataFrame,
    controls: Controls,
    boundaries: Figure | None,
    tables: dict[str, Table],
    route: str,
) -> Page:
    """Return the page. With none of the thesis's data sets, it has the controls alone."""
    ran = cells[cells["seeds"] > 0]
    accuracies = ran.query("study in ('sweep', 'fixed size') and metric == 'accuracy'")
    accuracies = accuracies[~accuracies["quantity"].isin(COUNTS)]
    return render_page(
        "replication/page.html",
        claims=claims,
        conclusions=conclusions(claims, controls),
        tally=Counter(claim["verdict"] for claim in claims if claim["source"] == "thesis"),
        agreement=None if ran.empty else named(agreement_figure(accuracies), "agreement"),
        grids=_published_grids(cells),
        not_run=cells.loc[cells["seeds"] == 0, "dataset"].unique().tolist(),
        controls=_control_sections(controls),
        boundaries=boundaries,
        tables=tables,
        route=route,
        seeds=controls.orders.index.unique("seed").sort_values().tolist(),
        rules={
            "tolerance": TOLERANCE,
            "negligible": NEGLIGIBLE,
            "mostly": MOSTLY,
            "seldom": SELDOM,
        },
    )
