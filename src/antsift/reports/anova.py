"""An analysis of variance as a table, plots and sentences."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import stats

from antsift.reports.page import COLOURS, new_figure
from antsift.reports.ranking import p_text
from antsift.results.anova import Analysis, Term

_PANELS_IN_A_ROW = 3


def anova_table(table: pd.DataFrame) -> pd.DataFrame:
    """Return the table as a page shows it, for a response in percentage points."""
    return pd.DataFrame(
        {
            "Term": table["term"].replace("block", "splits (blocks)"),
            "df": table["df"],
            "Sum of squares": 100**2 * table["sum_sq"],
            "F": table["F"],
            "p": table["p"].map(p_text),
            "Corrected p": table["p_holm"].map(p_text),
            "Partial η²": table["partial_eta_sq"],
            "Partial ω²": table["partial_omega_sq"],
        }
    )


def effect_text(
    analysis: Analysis, effect: Term, unit: str = "points", scale: float = 100.0
) -> str:
    """Say whether one effect matters, and how large it is."""
    p = p_text(analysis.table.loc[effect.name, "p_holm"])
    if len(effect.factors) > 1:
        first, second = effect.factors
        return f"The effect of {first} depends on the level of {second} (corrected p {p})."
    if effect.matters:
        return (
            f"{effect.name} matters (corrected p {p}): {effect.means.idxmax()} gives "
            f"{scale * effect.range:.2f} ± {scale * effect.range_margin:.2f} {unit} more than "
            f"{effect.means.idxmin()}."
        )
    return (
        f"No effect of {effect.name} was found (corrected p {p}): its levels differ by "
        f"{scale * effect.range:.2f} {unit}, and with 95% confidence by no more than "
        f"{scale * (effect.range + effect.range_margin):.2f}."
    )


def _panels(count: int, *, sharey: bool = True) -> tuple[Figure, list[Axes]]:
    n_columns, n_rows = min(count, _PANELS_IN_A_ROW), -(-count // _PANELS_IN_A_ROW)
    figure = new_figure(1.2 + 2.6 * n_columns, 2.9 * n_rows)
    panels = list(figure.subplots(n_rows, n_columns, sharey=sharey, squeeze=False).flat)
    for spare in panels[count:]:
        spare.remove()
    return figure, panels[:count]


def _label_accuracy(panels: list[Axes]) -> None:
    for panel in panels[::_PANELS_IN_A_ROW]:
        panel.set_ylabel("accuracy (%)")


def _draw_means(
    panel: Axes, means: pd.Series, margin: float, line: int = 0, shift: float = 0.0
) -> None:
    places = np.arange(len(means))
    colour = COLOURS[line % len(COLOURS)]
    panel.errorbar(places + shift, means, margin, fmt="o-", color=colour, ms=4, label=means.name)
    panel.set_xticks(places, [str(level) for level in means.index])
    panel.set(xlabel=means.index.name, xlim=(-0.4, len(means) - 0.6))
    panel.ticklabel_format(axis="y", useOffset=False)
    panel.grid(True, axis="y", alpha=0.3)


def main_effects_figure(analysis: Analysis) -> Figure:
    """Plot the mean accuracy at each level of each factor, with 95% intervals."""
    figure, panels = _panels(len(analysis.main_effects))
    for panel, effect in zip(panels, analysis.main_effects, strict=True):
        _draw_means(panel, 100 * effect.means, 100 * effect.margin)
        panel.axhline(100 * effect.means.mean(), color="#556170", linewidth=1, linestyle=":")
    _label_accuracy(panels)
    return figure


def interactions_figure(analysis: Analysis) -> Figure:
    """Plot each pair of factors, with a line for each level of the second."""
    figure, panels = _panels(len(analysis.interactions))
    figure.set_figheight(1.2 * figure.get_figheight())
    for panel, effect in zip(panels, analysis.interactions, strict=True):
        lines = 100 * effect.means.unstack()
        shifts = np.linspace(-0.12, 0.12, lines.shape[1])
        for line, (_, means) in enumerate(lines.items()):
            _draw_means(panel, means, 100 * effect.margin, line, shifts[line])
        panel.legend(
            title=effect.factors[1],
            loc="lower center",
            bbox_to_anchor=(0.5, 1),
            ncols=4,
            fontsize=8,
            frameon=False,
            handlelength=1,
            columnspacing=0.8,
        )
    _label_accuracy(panels)
    return figure


def residuals_figure(analysis: Analysis) -> Figure:
    """Plot the residuals against the fitted values and normal quantiles, and their histogram."""
    figure, (by_fit, by_quantile, histogram) = _panels(3)
    residuals = 100 * analysis.residuals
    dots: dict[str, Any] = {"s": 8, "alpha": 0.4, "color": COLOURS[0], "linewidths": 0}
    by_fit.scatter(100 * analysis.fitted, residuals, **dots)
    by_fit.axhline(0, color=COLOURS[1], linewidth=1)
    by_fit.set(xlabel="fitted accuracy (%)", ylabel="residual (points)")
    quantiles, ordered = stats.probplot(residuals, fit=False)
    by_quantile.scatter(quantiles, ordered, **dots)
    by_quantile.plot(quantiles, residuals.std() * quantiles, color=COLOURS[1], linewidth=1)
    by_quantile.set(xlabel="normal quantile")
    histogram.hist(residuals.round(9), bins=20, orientation="horizontal", color=COLOURS[0])
    histogram.set(xlabel="runs")
    return figure


def iterations_figure(scores: Analysis, counts: Analysis) -> Figure:
    """Plot the accuracy and the number of features against the number of iterations."""
    figure, panels = _panels(2, sharey=False)
    shown = ((scores, 100, "accuracy (%)"), (counts, 1, "features kept"))
    for panel, (analysis, scale, label) in zip(panels, shown, strict=True):
        (effect,) = analysis.main_effects
        _draw_means(panel, scale * effect.means, scale * effect.margin)
        panel.set_ylabel(label)
    return figure
