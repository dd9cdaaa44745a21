"""The page of the active-learning study."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from antsift.reports.latex import latex_scores, over_splits
from antsift.reports.page import COLOURS, Page, named, new_figure, plot_text, render_page
from antsift.reports.ranking import pair_text, ranking_section
from antsift.studies.claims import claim_rows
from antsift.studies.co_training.analysis import CurveAnalysis, FactorComparison
from antsift.tables.table import Table

_PANELS_ACROSS = 4
_MEANS = {"area": "Area", "final": "Final accuracy", "all_features_area": "Area, all features"}


def _draw(axes: Axes, curves: pd.DataFrame) -> None:
    for (name, curve), colour in zip(curves.sort_index().items(), COLOURS, strict=False):
        colour, line = (COLOURS[7], "--") if "random" in name else (colour, "-")
        axes.plot(curve.index, 100 * curve, line, label=name, color=colour)
    axes.spines[["top", "right"]].set_visible(False)


def mean_curve_figure(compared: FactorComparison) -> Figure:
    """Draw each setting's mean curve. A pool that has run out keeps its last accuracy."""
    wide = compared.curves.unstack("dataset").sort_index()
    filled = wide.interpolate("index").T.groupby(level=0, sort=False).mean().T
    figure = new_figure(7.5, 3.6)
    axes = figure.subplots()
    _draw(axes, filled)
    axes.set(xlabel="Labels spent", ylabel="Mean test accuracy (%)")
    figure.legend(loc="outside right center", frameon=False)
    return figure


def dataset_curves_figure(compared: FactorComparison) -> Figure:
    """Draw the curves of each data set in a panel of its own."""
    by_dataset = compared.curves.groupby("dataset", sort=False)
    across = min(_PANELS_ACROSS, len(by_dataset))
    down = -(-len(by_dataset) // across)
    figure = new_figure(9, 1 + 1.7 * down)
    for place, (name, curves) in enumerate(by_dataset, 1):
        axes = figure.add_subplot(down, across, place)
        _draw(axes, curves.droplevel("dataset"))
        axes.set_title(plot_text(name, 22), fontsize=9)
        axes.tick_params(labelsize=8)
        if (place - 1) % across == 0:
            axes.set_ylabel("Test accuracy (%)", fontsize=9)
    figure.supxlabel("Labels spent", fontsize=10)
    legend = axes.get_legend_handles_labels()
    figure.legend(*legend, loc="outside upper center", ncols=4, frameon=False)
    return figure


def active_learning_latex(areas: pd.DataFrame) -> str:
    """Return a table of the variants for each learner and splitter."""
    return "\n".join(
        latex_scores(
            over_splits(rows.assign(method=rows["variant"]), "area"),
            f"Area under the learning curve of the {learner} learner on scaled columns, with "
            f"views split by {splitter}: mean ± standard deviation over the splits.",
            f"active-learning-{learner}-{splitter}",
        )
        for (learner, splitter), rows in areas.groupby(["learner", "splitter"], sort=False)
    )


def active_learning_page(
    analysis: CurveAnalysis, tables: dict[str, Table], settings: dict[str, Any]
) -> Page:
    """Render the verdicts, the three comparisons, and the default beside random queries."""
    by_factor = {
        name: {
            "curves": named(mean_curve_figure(compared), f"curves_by_{name}"),
            "means": (100 * compared.means).rename(columns=_MEANS).reset_index(names="Setting"),
            "ranking": ranking_section(compared.comparison, f"ranks_by_{name}", metric="area (%)"),
        }
        for name, compared in analysis.by_factor.items()
    }
    default = analysis.by_factor["default"]
    return render_page(
        "co_training/page.html",
        settings=settings,
        tables=tables,
        default=100 * default.means["area"].to_numpy(),
        default_verdict=default.comparison.verdict(*default.means.index),
        default_test=pair_text(default.comparison, *default.means.index),
        by_factor=by_factor,
        by_dataset=named(
            dataset_curves_figure(analysis.by_factor["architecture"]), "curves_by_dataset"
        ),
        conditions=(100 * analysis.conditions).reset_index(names=["Learner", "Splitter"]),
        claims=claim_rows(analysis.claims),
    )
