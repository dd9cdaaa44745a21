"""The page of the rule study."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from antsift.evaluation.ranking import compare_methods
from antsift.reports.latex import latex_scores
from antsift.reports.page import COLOURS, Page, new_figure, plot_text, render_page
from antsift.reports.ranking import ranking_section
from antsift.rules.stored import stored_rules

_FITNESS = {"published": "Sensitivity × specificity", "covering": "Precise coverage, less cost"}
_PERCENTAGES = {"mean": "Mean", "minimum": "Min", "maximum": "Max", "standard_deviation": "SD"}


def fitness_figure(**mined: dict[str, Any]) -> Figure:
    """Draw, for each strategy, the best fitness by generation in its first searches."""
    figure = new_figure(4.7 * len(mined), 3.4)
    panels = figure.subplots(1, len(mined), squeeze=False)[0]
    for axes, (strategy, found) in zip(panels, mined.items(), strict=True):
        shown = list(zip(found["curves"], COLOURS, strict=False))
        for number, (curve, colour) in enumerate(shown, 1):
            generations = range(1, len(curve["fitness"]) + 1)
            label = f"{number}: {plot_text(curve['class'], 22)}"
            axes.step(generations, curve["fitness"], where="post", color=colour, label=label)
        cut = f", first {len(shown)} of {len(found['curves'])}" * (
            len(found["curves"]) > len(shown)
        )
        axes.set(title=f"{strategy}{cut}", xlabel="Generation", ylabel=_FITNESS[strategy])
        axes.spines[["top", "right"]].set_visible(False)
        if shown:
            axes.legend(
                loc="upper center", bbox_to_anchor=(0.5, -0.22), ncols=2, fontsize=8, frameon=False
            )
    return figure


def _scores(summary: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of the summary as the page shows them."""
    return pd.DataFrame(
        {
            "Method": summary["method"],
            **{title: 100 * summary[name] for name, title in _PERCENTAGES.items()},
            "Rules": summary["rules"],
            "Conditions": summary["conditions"],
        }
    )


def main_table(data: pd.DataFrame) -> pd.DataFrame:
    """Turn the summary into each method's accuracy and conditions by data set, and over all."""
    means = data.groupby("method", sort=False)[["mean", "conditions"]].mean()
    if data["dataset"].nunique() > 1:
        data = pd.concat([data, means.reset_index().assign(dataset="Mean of all")])
    cells = [f"{row.mean:.1%} ({row.conditions:.0f})" for row in data.itertuples()]
    table = data.assign(cell=cells).pivot(index="dataset", columns="method", values="cell")
    table = table.loc[data["dataset"].unique(), means.index]
    return table.rename_axis(index="Data set", columns=None).reset_index()


def mepar_latex(summary: pd.DataFrame) -> str:
    """Return each method's accuracy on each data set, and its mean size."""
    sizes = summary.groupby("method", sort=False)[["rules", "conditions"]].mean()
    caption = (
        "Held-out accuracy of the rule lists, a decision tree and the majority class on unscaled "
        "columns: mean ± standard deviation over the runs."
    )
    cells = summary.rename(columns={"standard_deviation": "spread"})
    return latex_scores(
        cells, caption, "mepar", sizes.map("{:.1f}".format).rename(columns=str.title)
    )


def mepar_page(
    summary: pd.DataFrame,
    results: list[dict[str, Any]],
    verdicts: list[dict[str, str]],
    settings: dict[str, Any],
) -> Page:
    """Render the scores, the verdicts, and each data set's rules and fitness curves."""
    sections = []
    for found, (name, rows) in zip(results, summary.groupby("dataset", sort=False), strict=True):
        sections.append(
            {
                "name": name,
                "table": found["table"],
                "notes": found["layout"]["notes"].tolist(),
                "fitness": fitness_figure(**found["mined"]),
                "rates": {name: mined["rates"] for name, mined in found["mined"].items()},
                "runs": int(rows["runs"].iloc[0]),
                "scores": _scores(rows),
                "lists": {name: stored_rules(mined) for name, mined in found["mined"].items()},
            }
        )
    return render_page(
        "mepar/page.html",
        overview=main_table(summary),
        means=summary.groupby("method", sort=False)[["mean", "conditions"]].mean(),
        verdicts=verdicts,
        ranking=ranking_section(compare_methods(summary, score="mean"), "ranks"),
        sections=sections,
        settings=settings,
    )
