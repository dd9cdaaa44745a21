"""The thesis's claims about alpha, beta, rho and the number of iterations."""

from collections.abc import Iterator

import pandas as pd

from antsift.evaluation.ranking import FAILS, HOLDS, UNCLEAR
from antsift.studies import published
from antsift.studies.anova import Analysis, analyse
from antsift.studies.replication.gains import gain
from antsift.studies.replication.verdicts import Judged, all_of, claim, not_run
from antsift.studies.tuning.factorial import THESIS_LEVELS

# A factor that may move the accuracy by this much has not been shown to be idle.
_IDLE = 0.01


def tuning(runs: pd.DataFrame | None) -> Iterator[Judged]:
    """Judge what the thesis read from its factorial, with the seeds as blocks."""
    leader = published.TUNING_LEADING_FACTOR
    idle = leads = not_run(published.TUNING_DATASET)
    if runs is not None:
        analysis = analyse(runs, list(THESIS_LEVELS), blocks=["seed"])
        found = ", ".join(effect.name for effect in analysis.that_matter) or "none"
        effects = [
            f"{effect.name}: levels differ by {100 * effect.range:.2f} ± "
            f"{100 * effect.range_margin:.2f} points "
            f"(corrected p {analysis.table.loc[effect.name, 'p_holm']:.3f})."
            for effect in analysis.main_effects
        ]
        idle = _is_idle(analysis), *effects, f"Significant terms: {found}."
        largest = max(analysis.main_effects, key=lambda effect: effect.means.var())
        leads = (
            UNCLEAR if not largest.matters else HOLDS if largest.name == leader else FAILS,
            f"The largest main effect here is that of {largest.name}, and it is "
            f"{'' if largest.matters else 'not '}significant.",
        )
    yield claim("no_factor", "thesis", "None of alpha, beta and rho is significant on WDBC.", *idle)
    yield claim("leading_factor", "thesis", f"Of the three, {leader} matters most.", *leads)


def iterations(runs: pd.DataFrame | None) -> Iterator[Judged]:
    """Judge what the thesis found with longer runs."""
    few, many = published.ITERATION_RESULTS
    better = fewer = not_run(published.TUNING_DATASET)
    if runs is not None:
        scores = runs.pivot_table("score", ["dataset", "seed"], "iterations")
        gains = {count: gain(scores[count], scores[10]) for count in (few, many)}
        better = (
            all_of(each.reaches(published.ITERATION_GAIN) for each in gains.values()),
            *(f"{count:,} against 10: {each.describe()}" for count, each in gains.items()),
        )
        counts = runs.pivot_table("k", ["dataset", "seed"], "iterations")
        saved = gain(counts[few], counts[many])
        fewer = (
            saved.is_positive(),
            f"{few:,} iterations keep {counts[few].mean():.1f} features and {many:,} keep "
            f"{counts[many].mean():.1f}: a saving of {saved.mean:+.1f} ± {saved.margin:.1f}.",
        )
    text = "On WDBC, 100 and 1,000 iterations are each 2% more accurate than 10."
    yield claim("iterations", "thesis", text, *better)
    yield claim("fewer_features", "thesis", "1,000 need fewer features than 100.", *fewer)


def _is_idle(analysis: Analysis) -> str:
    if analysis.that_matter:
        return FAILS
    largest = max(effect.range + effect.range_margin for effect in analysis.main_effects)
    return HOLDS if largest < _IDLE else UNCLEAR
