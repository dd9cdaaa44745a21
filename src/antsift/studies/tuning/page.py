"""The page of `tuning`."""

from typing import Any

import pandas as pd

from antsift.reports import anova
from antsift.reports.latex import latex_table
from antsift.reports.page import Page, named, render_page
from antsift.reports.ranking import classifier_title
from antsift.results.anova import Analysis
from antsift.studies.tuning.factorial import ChosenLevels
from antsift.tables.table import Table


def _headline(analysis: Analysis) -> str:
    if analysis.that_matter:
        names = ", ".join(effect.name for effect in analysis.that_matter)
        return f"Of the factors tried and their pairs, the accuracy depends on: {names}."
    return "No factor matters: none, alone or in a pair, changes the accuracy more than chance."


def _iterations(prefix: str, scores: Analysis, counts: Analysis) -> dict[str, Any]:
    (accuracy,), (kept,) = scores.main_effects, counts.main_effects
    means = pd.DataFrame({"Accuracy (%)": 100 * accuracy.means, "Features kept": kept.means})
    return {
        "accuracy": anova.effect_text(scores, accuracy),
        "count": anova.effect_text(counts, kept, "features", 1),
        "means": means.rename_axis("Iterations").reset_index(),
        "figure": named(anova.iterations_figure(scores, counts), f"{prefix}iterations"),
    }


def _section(name: str | None, analysis: Analysis, *longer: Analysis) -> dict[str, Any]:
    told = analysis.main_effects + [effect for effect in analysis.interactions if effect.matters]
    prefix = f"{name}_" if name else ""
    drawn = {"main_effects": anova.main_effects_figure, "residuals": anova.residuals_figure}
    drawn |= {"interactions": anova.interactions_figure} if analysis.interactions else {}
    return {
        "name": name,
        "n_runs": len(analysis.residuals),
        "effects": [anova.effect_text(analysis, effect) for effect in told],
        "anova": anova.anova_table(analysis.table.reset_index()),
        "interactions": None,
        **{key: named(draw(analysis), prefix + key) for key, draw in drawn.items()},
        "iterations": _iterations(prefix, *longer) if longer else None,
    }


def tuning_latex(variances: pd.DataFrame, classifier: str, colony: Any) -> str:
    """Return each data set's analysis of variance."""
    scaling = "standardised" if colony.scale else "unscaled"
    classifier = classifier_title(classifier)
    return "\n".join(
        latex_table(
            anova.anova_table(table),
            f"Analysis of variance of the accuracy (%) of {classifier} "
            f"on {scaling} columns of {name}.",
            f"tuning-{name}",
        )
        for name, table in variances.groupby("dataset", sort=False)
    )


def tuning_page(
    experiments: dict[str | None, list[Analysis]],
    chosen: ChosenLevels,
    parameters: dict[str, Any],
    colony: dict[str, Any],
    tables: dict[str, Table],
) -> Page:
    """Return the page of each table's analyses, or all tables' under None; the first chose.

    They are of the factorial and, if iterations were varied, of those runs' scores and counts.
    """
    first = next(iter(experiments.values()))[0]
    tried = {e.name: e.means.index for e in first.main_effects}
    return render_page(
        "tuning/page.html",
        headline=_headline(first),
        sections=[_section(name, *analyses) for name, analyses in experiments.items()],
        chosen=chosen,
        levels=pd.DataFrame(
            {"Factor": name, "Tried": ", ".join(map(str, tried.get(name, [at]))), "Chosen": str(at)}
            for name, at in chosen["levels"].items()
        ),
        untried={name: colony[name] for name in tried if colony[name] not in tried[name]},
        parameters=parameters,
        colony=colony,
        tables=tables,
    )
