"""Plots of a selection and its columns, in the manner of scikit-learn's Display classes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter
from sklearn.utils.validation import check_is_fitted

from antsift.evaluation.metrics import METRICS
from antsift.inspection import Effect, column_effects, drop_column_importance
from antsift.learning.validation import column_names
from antsift.reports.page import COLOURS, plot_text, told_apart

_KEPT, _OBSERVED, _DROPPED = COLOURS[0], COLOURS[1], COLOURS[7]


def _labels(names: Any, longest: int = 32) -> list[str]:
    return list(map(plot_text, told_apart(names, longest)))


class _Display(ABC):
    def plot(self, ax: Axes | None = None, **options: Any) -> Self:
        """Draw on `ax`.

        Parameters
        ----------
        ax : matplotlib Axes, optional
            By default, a new figure's.
        **options
            Passed to matplotlib's `barh` or `plot`. `ImportanceDisplay` also takes `max_columns`.

        Returns
        -------
        display
        """
        self.ax_ = plt.subplots(layout="constrained")[1] if ax is None else ax
        self.figure_ = self.ax_.figure
        self._draw(self.ax_, **options)
        return self

    @abstractmethod
    def _draw(self, ax: Axes) -> None: ...


class FrequencyDisplay(_Display):
    """The share of colony runs that chose each column, best first.

    Parameters
    ----------
    names, frequencies, kept : sequences of equal length
        Each column's name, its share of the runs, and whether it was kept.

    Attributes
    ----------
    ax_, figure_, bars_ : matplotlib objects
    """

    def __init__(self, *, names: Sequence[Any], frequencies: Any, kept: Any) -> None:
        self.names = names
        self.frequencies = frequencies
        self.kept = kept

    @classmethod
    def from_estimator(
        cls, selector: Any, *, max_columns: int = 30, ax: Axes | None = None, **bar_options: Any
    ) -> Self:
        """Plot the head of a selector's frequency list.

        Parameters
        ----------
        selector : fitted AntColonySelector
        max_columns : int, default=30
        ax : matplotlib Axes, optional
            By default, a new figure's.
        **bar_options
            Passed to matplotlib's `barh`.

        Returns
        -------
        display
        """
        check_is_fitted(selector)
        shown = selector.order_[:max_columns]
        return cls(
            names=column_names(selector)[shown].tolist(),
            frequencies=selector.frequencies_[shown],
            kept=selector.support_[shown],
        ).plot(ax, **bar_options)

    def _draw(self, ax: Axes, **bar_options: Any) -> None:
        places = np.arange(len(self.names))
        colours = {"color": np.where(self.kept, _KEPT, _DROPPED)}
        style: dict[str, Any] = colours | bar_options
        self.bars_ = ax.barh(places, self.frequencies, **style)
        ax.set_yticks(places, _labels(self.names), fontsize="small")
        ax.set(xlim=(0, 1), ylim=(len(places) - 0.4, -0.6), xlabel="share of colony runs")
        if "color" not in bar_options:
            keys = [Patch(color=_KEPT, label="kept"), Patch(color=_DROPPED, label="dropped")]
            ax.legend(handles=keys, loc="lower right")


class SweepDisplay(_Display):
    """The score of the first 1, 2, … columns, with its standard error. It is not held out.

    Parameters
    ----------
    sweep : DataFrame
        With `n_features`, `score` and `standard_error`.
    n_kept : int

    Attributes
    ----------
    ax_, figure_, line_ : matplotlib objects
    """

    def __init__(self, *, sweep: pd.DataFrame, n_kept: int) -> None:
        self.sweep = sweep
        self.n_kept = n_kept

    @classmethod
    def from_estimator(cls, selector: Any, *, ax: Axes | None = None, **line_options: Any) -> Self:
        """Plot a selector's sweep.

        Parameters
        ----------
        selector : fitted AntColonySelector
        ax : matplotlib Axes, optional
            By default, a new figure's.
        **line_options
            Passed to matplotlib's `plot`.

        Returns
        -------
        display
        """
        check_is_fitted(selector)
        display = cls(sweep=selector.sweep_, n_kept=int(selector.support_.sum()))
        return display.plot(ax, **line_options)

    def _draw(self, ax: Axes, **line_options: Any) -> None:
        counts, score, error = (self.sweep[k] for k in ("n_features", "score", "standard_error"))
        line_options.setdefault("marker", ".")
        (self.line_,) = ax.plot(counts, score, **line_options)
        colour = self.line_.get_color()
        ax.fill_between(counts, score - error, score + error, color=colour, alpha=0.2, lw=0)
        ax.axvline(self.n_kept, color=colour, ls="--", label=f"{self.n_kept} kept")
        ax.set(xlabel="columns taken from the list", ylabel="score on the training rows")
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        ax.legend(loc="lower right")


class ImportanceDisplay(_Display):
    """The held-out score lost without each column, with its 95% interval.

    Parameters
    ----------
    importance : DataFrame
        As `drop_column_importance` returns it.

    Attributes
    ----------
    ax_, figure_, bars_ : matplotlib objects
    """

    def __init__(self, *, importance: pd.DataFrame) -> None:
        self.importance = importance

    @classmethod
    def from_estimator(
        cls, estimator: Any, X: Any, y: Any, *, ax: Axes | None = None, **options: Any
    ) -> Self:
        """Measure the importances and plot them.

        Parameters
        ----------
        estimator, X, y, **options
            Passed to `drop_column_importance`.
        ax : matplotlib Axes, optional
            By default, a new figure's.

        Returns
        -------
        display
        """
        return cls(importance=drop_column_importance(estimator, X, y, **options)).plot(ax)

    def _draw(self, ax: Axes, *, max_columns: int = 30, **bar_options: Any) -> None:
        shown = self.importance[:max_columns]
        places = np.arange(len(shown))
        bar_options = {"color": _KEPT} | bar_options
        self.bars_ = ax.barh(places, shown["value"], **bar_options)
        ax.hlines(places, shown["low"], shown["high"], color="black", linewidth=1)
        ax.axvline(0, color=_DROPPED, linewidth=1)
        ax.set_yticks(places, _labels(shown.index), fontsize="small")
        metric = METRICS.get(self.importance.attrs.get("metric", ""))
        label = f"held-out {metric.label if metric else 'score'} lost without the column"
        ax.set(ylim=(len(places) - 0.4, -0.6), xlabel=label)


class EffectDisplay(_Display):
    """The mean prediction along one column, beside the observed target and the rows' spread.

    Parameters
    ----------
    effect : Effect
        One of those that `column_effects` returns.

    Attributes
    ----------
    ax_, figure_, line_, observed_ : matplotlib objects
    """

    def __init__(self, *, effect: Effect) -> None:
        self.effect = effect

    @classmethod
    def from_estimator(
        cls, estimator: Any, X: Any, y: Any, column: Any, *, ax: Axes | None = None, **options: Any
    ) -> Self:
        """Trace a column's effect and plot it.

        Parameters
        ----------
        estimator, X, y, **options
            Passed to `column_effects`.
        column : column name or position
        ax : matplotlib Axes, optional
            By default, a new figure's.

        Returns
        -------
        display
        """
        (effect,) = column_effects(estimator, X, y, columns=[column], **options).values()
        return cls(effect=effect).plot(ax)

    def _draw(self, ax: Axes, **line_options: Any) -> None:
        effect, points = self.effect, self.effect.points
        if effect.histogram:
            places = np.array([point.position for point in points])
            shares = np.array(effect.histogram["shares"])
            ends = effect.histogram["low"], effect.histogram["high"]
            edges = np.linspace(*ends, len(shares) + 1)
            lefts, width = edges[:-1], edges[1] - edges[0]
            if effect.kind == "date":
                ax.xaxis_date()
            if effect.missing:
                ax.axhline(effect.missing.prediction, color=_KEPT, ls=":", label="if missing")
        else:
            points = [*points, effect.missing] if effect.missing else points
            places, shares = np.arange(len(points)), np.array([point.share for point in points])
            lefts, width = places - 0.4, 0.8
            labels = _labels([point.label for point in points], 20)
            ax.set_xticks(places, labels, rotation=90 * (len("".join(labels)) > 50))
        spread: dict[str, Any] = {
            "color": "#dde2e8",
            "transform": ax.get_xaxis_transform(),
            "label": "rows",
        }
        ax.bar(lefts, 0.2 * shares / shares.max(), width, align="edge", **spread)
        style = {
            "marker": "o",
            "color": _KEPT,
            "linestyle": "" if effect.kind == "category" else "-",
        }
        predictions = [point.prediction for point in points]
        line_options = style | line_options
        (self.line_,) = ax.plot(places, predictions, label="predicted", **line_options)
        observed = [point.observed for point in points]
        (self.observed_,) = ax.plot(places, observed, "x", color=_OBSERVED, label="observed")
        low, high = min(predictions + observed), max(predictions + observed)
        if effect.missing:
            low, high = min(low, effect.missing.prediction), max(high, effect.missing.prediction)
        margin = (high - low) or 1.0
        ax.set_ylim(low - 0.35 * margin, high + 0.08 * margin)
        ax.set(xlabel=plot_text(effect.column), ylabel=plot_text(effect.target, 48))
        if effect.target_class is not None:
            ax.yaxis.set_major_formatter(PercentFormatter(1))
            ax.set_yticks([tick for tick in ax.get_yticks()[1:-1] if 0 <= tick <= 1])
        ax.legend(frameon=False)
