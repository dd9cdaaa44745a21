"""The figures of `aco_fs`. Each sets the strategies side by side, taking them by name."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from antsift.evaluation import metrics
from antsift.reports.page import COLOURS, new_figure, plot_text
from antsift.reports.ranking import classifier_title
from antsift.selection.problem import Arrays
from antsift.studies.protocol import class_codes, positive_code
from antsift.tables.table import Table

PROTOCOLS = {"holdout": "random splits", "10fold": "cross-validation"}
_LOSSES = {"cosine": "mean route length", "guided": "mean loss (the baseline's is 1)"}
_OWN_COLOURS = {"cosine": COLOURS[0], "guided": COLOURS[1]}
_PANEL_WIDTH = 4.0
_MOST_BARS = 20
_MOST_CLASSES = 16


def _colours(strategies: Any) -> dict[str, str]:
    spare = cycle(COLOURS[2:])
    return {strategy: _OWN_COLOURS.get(strategy) or next(spare) for strategy in strategies}


def _panels(
    branches: dict[str, Any], height: float
) -> tuple[Figure, Iterator[tuple[Axes, str, Any]]]:
    """Return a figure, and for each strategy a titled panel, its colour and its result."""
    figure = new_figure(_PANEL_WIDTH * len(branches), height)
    panels = figure.subplots(1, len(branches), squeeze=False)[0]
    for panel, strategy in zip(panels, branches, strict=True):
        panel.set_title(plot_text(strategy), fontsize=10, y=1)
        panel.tick_params(labelsize=8)
    return figure, zip(panels, _colours(branches).values(), branches.values(), strict=True)


def _bars(panel: Axes, values: pd.Series, colour: str, label: str) -> None:
    shown = values[:_MOST_BARS]
    panel.barh(range(len(shown)), shown, color=colour)
    panel.set_yticks(range(len(shown)), [plot_text(name, 24) for name in shown.index])
    panel.set_ylim(len(shown) - 0.4, -0.6)
    part = f" (first {len(shown)} of {len(values)})" if len(shown) < len(values) else ""
    panel.set_xlabel(label + part, fontsize=9)


def headline_rows(rows: pd.DataFrame) -> pd.DataFrame:
    """Keep the accuracy of the first classifier under the last protocol."""
    classifier, protocol = rows["classifier"].iloc[0], rows["protocol"].iloc[-1]
    rows = rows[(rows["classifier"] == classifier) & (rows["protocol"] == protocol)]
    return rows.query("metric == 'accuracy'") if "metric" in rows else rows


def sweep_figure(curves: dict[str, pd.DataFrame]) -> Figure:
    """Plot accuracy and its spread against the count, with a panel for each setting."""
    accuracy = pd.concat(curves, names=["strategy"]).reset_index().query("metric == 'accuracy'")
    classifiers, protocols = (list(accuracy[key].unique()) for key in ("classifier", "protocol"))
    figure = new_figure(4.3 * len(protocols), 0.6 + 2.3 * len(classifiers))
    panels = figure.subplots(len(classifiers), len(protocols), sharex=True, squeeze=False)
    lines, colours = {}, _colours(curves)
    for (strategy, classifier, protocol), curve in accuracy.groupby(
        ["strategy", "classifier", "protocol"], sort=False
    ):
        panel = panels[classifiers.index(classifier), protocols.index(protocol)]
        colour = colours[strategy]
        (lines[strategy],) = panel.plot(curve["k"], curve["score"], color=colour)
        low, high = curve["score"] - curve["spread"], curve["score"] + curve["spread"]
        panel.fill_between(curve["k"], low, high.clip(upper=1), color=colour, alpha=0.15, lw=0)
        best = curve.loc[curve["score"].round(12).idxmax()]
        panel.plot(best["k"], best["score"], "o", color=colour)
        title = f"{plot_text(classifier_title(classifier), 20)}, {PROTOCOLS[protocol]}"
        panel.set_title(title, fontsize=10, y=1)
        panel.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        panel.set_ylabel("accuracy")
        panel.grid(True, alpha=0.3)
    for panel in panels[-1]:
        panel.set_xlabel("features taken from the list")
    panels[0, 0].legend(lines.values(), map(plot_text, lines), loc="lower right")
    return figure


def frequency_figure(lists: dict[str, pd.DataFrame]) -> Figure:
    """Plot the head of each frequency list."""
    figure, panels = _panels(lists, 3.8)
    for panel, colour, frequencies in panels:
        _bars(panel, frequencies.set_index("column")["frequency"], colour, "share of runs")
        panel.set_xlim(0, 1)
    return figure


def heuristic_figure(table: Table, heuristics: dict[str, Arrays]) -> Figure:
    """Plot what the ants start from: a matrix over the features, or a number for each."""
    figure, panels = _panels(heuristics, 3.8)
    n_features = table.X.shape[1]
    for panel, colour, heuristic in panels:
        shown = [
            (name, values)
            for name, values in sorted(heuristic.items(), key=lambda item: item[0] != "relevance")
            if set(values.shape) == {n_features} and values.ndim < 3 and values.dtype.kind == "f"
        ]
        if not shown:
            panel.set(xticks=[], yticks=[], xlabel="no number for each feature")
            continue
        name, values = shown[0]
        if values.ndim == 2:
            edge = n_features + 0.5
            image = panel.imshow(values, extent=(0.5, edge, edge, 0.5), aspect="auto")
            figure.colorbar(image, label=plot_text(name)).ax.tick_params(labelsize=8)
            panel.set_xlabel("feature, in the table's order", fontsize=9)
            panel.locator_params(integer=True)
        else:
            ranked = pd.Series(values, table.X.columns).sort_values(ascending=False, kind="stable")
            _bars(panel, ranked, colour, plot_text(name))
    return figure


def convergence_figure(runs: dict[str, list[Arrays]]) -> Figure:
    """Plot what the ants minimise against the iteration, with a line for each run."""
    figure, panels = _panels(runs, 2.8)
    for (panel, colour, own), strategy in zip(panels, runs, strict=True):
        for losses in (run.get("losses", []) for run in own):
            panel.plot(np.arange(1, len(losses) + 1), losses, ".-", color=colour, alpha=0.6)
        panel.set_xlabel("iteration", fontsize=9)
        panel.set_ylabel(_LOSSES.get(strategy, "loss"), fontsize=9)
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def confusion_figure(table: Table, predictions: dict[str, pd.DataFrame]) -> Figure:
    """Plot the held-out confusion matrices, each cell shaded by its share of the true class."""
    classes = class_codes(table)[1]
    figure, panels = _panels(predictions, min(2.4 + 0.2 * len(classes), 4.4))
    for panel, _, every_setting in panels:
        rows = headline_rows(every_setting)
        matrix = metrics.confusion_matrix(rows["truth"], rows["predicted"])
        counts = matrix.to_numpy()
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        panel.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        panel.set(xlabel="predicted", ylabel="true")
        if len(counts) > _MOST_CLASSES:
            continue
        labels = [plot_text(classes[code], 14) for code in matrix.index]
        crowded = len(labels) * max(map(len, labels)) > 40
        panel.set_xticks(range(len(labels)), labels, rotation=90 * crowded)
        panel.set_yticks(range(len(labels)), labels)
        for row, column in np.argwhere(counts):
            ink = "white" if shares[row, column] > 0.6 else "black"
            panel.text(column, row, counts[row, column], ha="center", va="center", c=ink, size=8)
    return figure


def roc_figure(
    table: Table, predictions: dict[str, pd.DataFrame], positive: str | bool | None
) -> Figure:
    """Plot the held-out ROC curves: the positive class's, or those of the largest classes."""
    classes = class_codes(table)[1]
    code = 1 if positive is None and len(classes) == 2 else positive_code(positive, classes)
    figure, panels = _panels(predictions, 3.2)
    for panel, _, every_setting in panels:
        rows = headline_rows(every_setting)
        shown = rows["truth"].value_counts().index[: len(COLOURS)] if code is None else [code]
        lines = []
        for each, colour in zip(shown, COLOURS, strict=False):
            curve = metrics.roc_curve(rows["truth"], rows[f"score_{each}"], each)
            lines += panel.plot("false_positive_rate", "true_positive_rate", data=curve, c=colour)
        panel.plot([0, 1], [0, 1], ":", color=COLOURS[7])
        panel.set(xlabel="false positive rate", ylabel="true positive rate")
        labels = [plot_text(classes[each], 20) for each in shown]
        panel.legend(lines, labels, loc="lower right", fontsize=8)
    return figure
