"""The figures of the replication page."""

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from antsift.reports.page import COLOURS, new_figure, plot_text
from antsift.studies.replication.analysis import Gain
from antsift.studies.replication.experiments import Regions

SHORT_TITLES = {
    "knn": "5-NN",
    "svm": "linear SVM",
    "libsvm": "linear SVM (libsvm)",
    "smo": "SMO",
    "j48": "J48",
}
_MARKERS = "os^D"


def boundaries_figure(regions: Regions) -> Figure:
    """Shade each classifier's decision regions, under the points that it was fitted to."""
    figure = new_figure(9.0, 3.6)
    panels = figure.subplots(1, len(regions.answers), sharex=True, sharey=True)
    classes = regions.points.groupby("class")
    shades = ListedColormap(COLOURS[: len(classes)])
    ends = regions.axis[0], regions.axis[-1]
    for panel, (name, answers) in zip(panels, regions.answers.items(), strict=True):
        panel.imshow(answers, shades, origin="lower", extent=(*ends, *ends), alpha=0.22)
        for (label, points), colour, marker in zip(classes, COLOURS, _MARKERS, strict=False):
            panel.plot(
                points["feature_1"],
                points["feature_2"],
                marker,
                color=colour,
                markeredgecolor="white",
                label=f"class {label}",
            )
        right = f"{regions.right[name]} of {len(regions.points)} right"
        panel.set_title(f"{SHORT_TITLES[name]}: {right}", fontsize=10)
        panel.set_xlabel("feature 1")
    panels[0].set_ylabel("feature 2")
    panels[0].legend(loc="upper left", fontsize=8)
    return figure


def agreement_figure(scores: pd.DataFrame) -> Figure:
    """Plot our mean against each published accuracy, a colour for each data set."""
    figure = new_figure(6.4, 4.6)
    panel = figure.subplots()
    for (name, cells), colour in zip(scores.groupby("dataset"), COLOURS, strict=False):
        theirs, ours, spread = 100 * cells[["published", "ours", "spread"]].to_numpy().T
        panel.errorbar(theirs, ours, spread, fmt="o", ms=4, elinewidth=1, color=colour, label=name)
    lowest = 100 * scores[["published", "ours"]].min(axis=None)
    panel.plot([lowest, 100], [lowest, 100], color="#556170", linewidth=1, linestyle=":")
    panel.set(xlabel="published accuracy (%)", ylabel="our accuracy (%)")
    figure.legend(loc="outside right center", fontsize=9, frameon=False)
    return figure


def gains_figure(gains: dict[str, dict[str, Gain]]) -> Figure:
    """Plot each data set's gains with their intervals, a panel for each classifier."""
    names = next(iter(next(iter(gains.values())).values())).by_dataset.index
    figure = new_figure(8.5, 1.5 + 0.36 * len(names))
    panels = figure.subplots(1, len(gains), sharey=True)
    places = np.arange(len(names))
    for panel, (classifier, lines) in zip(panels, gains.items(), strict=True):
        for line, (label, each) in enumerate(lines.items()):
            shown = 100 * each.by_dataset.loc[names]
            panel.errorbar(
                shown["mean"],
                places + 0.25 * (line - (len(lines) - 1) / 2),
                xerr=shown["margin"],
                fmt=_MARKERS[line],
                ms=4,
                color=COLOURS[line],
                label=label,
            )
        panel.axvline(0, color="#556170", linewidth=1)
        panel.set_title(SHORT_TITLES[classifier], fontsize=10)
        panel.set(xlabel="points of accuracy", ylim=(len(names) - 0.5, -0.5))
        panel.set_yticks(places, [plot_text(name) for name in names])
        panel.grid(True, axis="x", alpha=0.3)
    figure.legend(
        *panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2, frameon=False
    )
    return figure
