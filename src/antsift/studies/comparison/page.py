"""The page and the LaTeX tables of `comparison`."""

from typing import Any

import pandas as pd

from antsift.evaluation.ranking import Comparison, compare_methods
from antsift.reports.latex import latex_scores
from antsift.reports.page import Page, named, render_page
from antsift.reports.ranking import classifier_title, p_text, ranking_section
from antsift.studies.comparison.figures import trail_figure
from antsift.studies.comparison.rivals import LABELS, THESIS_RIVALS, against_reference
from antsift.tables.table import Table

ALL = "all"
_METRICS = {"accuracy": "accuracy", "f1": "F1"}
# Fixed before any result is seen. Eight data sets can pass Holm's test for at most six pairs.
_PLANNED = [
    ("guided", "cosine"),
    ("guided", "random"),
    ("cosine", "random"),
    *(("cosine", rival) for rival in THESIS_RIVALS),
]


def _label(method: str) -> str:
    return LABELS.get(method, method)


def _costs(scores: pd.DataFrame, costs: pd.DataFrame) -> pd.DataFrame:
    """Return each method's means over the data sets; a set's time is its splits' median."""
    by_method = costs.groupby("method", sort=False)
    seconds = costs.groupby(["method", "dataset"])["seconds"].median().groupby("method").mean()
    columns = {
        "Count by": by_method["count"].first(),
        "Kept": scores.groupby("method")["k"].mean(),
        "Evaluations": by_method["evaluations"].mean().round().astype("Int64"),
        "CPU ms": (1000 * seconds).round().astype("Int64"),
    }
    return pd.DataFrame(columns, index=costs["method"].unique()).rename(index=_label)


def comparison_latex(summary: pd.DataFrame, costs: pd.DataFrame, parameters: Any) -> str:
    """Return a table for each classifier."""
    metric, scaling = parameters.metric, "standardised" if parameters.scale else "unscaled"
    names = {metric: "mean", f"{metric}_spread": "spread"}
    chosen = summary[summary["method"] != ALL].rename(columns=names).replace({"method": LABELS})
    tables, more = [], _costs(summary, costs)
    more["Kept"] = more["Kept"].map("{:.1f}".format)
    for classifier, cells in chosen.groupby("classifier", sort=False):
        whole = summary[(summary["method"] == ALL) & (summary["classifier"] == classifier)]
        caption = (
            f"Held-out {_METRICS[metric]} of {classifier_title(classifier)} on "
            f"{scaling} columns: mean ± standard deviation over the splits. All features give "
            f"{whole[metric].mean():.3f} on average."
        )
        tables.append(latex_scores(cells, caption, f"comparison-{classifier}", more))
    return "\n".join(tables)


def _evidence(rankings: dict[str, Comparison], reference: str) -> str:
    """Say what the tests can and do show."""
    n_datasets, n_methods = next(iter(rankings.values())).means.shape
    if n_methods == 1:
        return "There is one method, so nothing is compared."
    if n_datasets == 1:
        return "One data set allows no test, so compare the differences with the spreads."
    sentences = []
    for classifier, ranking in rankings.items():
        if ranking.friedman_p < ranking.alpha:
            tests = against_reference(ranking, reference).query("differs")
            sides = {"is ahead of": tests.query("lead > 0"), "is behind": tests.query("lead < 0")}
            found = [f"{side} {', '.join(rows.index)}" for side, rows in sides.items() if len(rows)]
            outcome = "; it ".join(found) or "is not shown to differ from any"
            name = classifier_title(classifier)
            sentences.append(f"With {name} the methods differ; {reference} {outcome}.")
    return " ".join(sentences) or (
        "That may be chance: Friedman's test finds no difference under any classifier."
    )


def _reference_table(ranking: Comparison, reference: str) -> pd.DataFrame | None:
    if min(ranking.means.shape) == 1:
        return None
    tests, means = against_reference(ranking, reference), ranking.means.round(10)
    gains = means[tests.index].rsub(means[reference], axis="index")
    better = pd.Series(reference, tests.index).where(tests["lead"] > 0, tests.index)
    columns = {
        "Difference": 100 * gains.mean(),
        "Wins": (gains > 0).sum(),
        "Losses": (gains < 0).sum(),
        "Lead in rank": tests["lead"],
        "Corrected p": tests["p_holm"].map(p_text),
        "Better": better.where(tests["differs"], "cannot be told"),
    }
    return pd.DataFrame(columns).rename_axis("Against").reset_index()


def comparison_page(
    scores: pd.DataFrame,
    costs: pd.DataFrame,
    trails: dict[str, pd.DataFrame],
    tables: dict[str, Table],
    methods: dict[str, dict[str, Any]],
    parameters: dict[str, Any],
) -> Page:
    """Return the page. `methods` has the settings of the strategies, filters and classifiers."""
    metric, tried = parameters["metric"], parameters["methods"]
    title, reference = f"{_METRICS[metric]} (%)", _label(parameters["reference"] or tried[0])
    planned = [(_label(a), _label(b)) for a, b in _PLANNED if a in tried and b in tried] or None
    chosen = scores[scores["method"] != ALL].replace({"method": LABELS})
    whole = scores[scores["method"] == ALL].groupby(["classifier", "dataset"], sort=False)[metric]
    rankings, sections, overview = {}, [], {}
    for classifier, rows in chosen.groupby("classifier", sort=False):
        rankings[classifier] = ranking = compare_methods(rows, score=metric, pairs=planned)
        name, all_features = classifier_title(classifier), 100 * whole.mean()[classifier]
        overview[name] = 100 * ranking.means.mean()
        overview[name].loc["all features"] = all_features.mean()
        sections.append(
            {
                "title": name,
                "reference": _reference_table(ranking, reference),
                "ranking": ranking_section(ranking, f"ranks_{classifier}", metric=title),
                "every_pair": ranking_section(compare_methods(rows, score=metric), metric=title),
                "all_features": all_features.round(1).to_dict(),
            }
        )
    ranks = pd.concat(each.summary for each in rankings.values()).groupby("method")["mean_rank"]
    shown = pd.DataFrame(overview | {"Mean rank": ranks.mean()}).join(_costs(scores, costs))
    sizes = chosen.pivot_table("k", "dataset", "method", sort=False)
    allowed, kept = sizes.max(axis="columns"), sizes.stack()
    first = scores[scores["classifier"] == scores["classifier"].iloc[0]].merge(costs)
    ends = first.groupby(["dataset", "method"])[["k", "evaluations", metric]].mean()
    ends = ends.rename(columns={"k": "size"})
    return render_page(
        "comparison/page.html",
        metric=title,
        reference=reference,
        overview=shown.sort_values("Mean rank", kind="stable").reset_index(names="Method"),
        evidence=_evidence(rankings, reference),
        sections=sections,
        axes=set(pd.concat(trails)["axis"]),
        convergence=named(trail_figure(trails, ends, "evaluations", metric), "convergence"),
        front=named(trail_figure(trails, ends, "size", metric), "front"),
        sizes=allowed.round().astype(int).to_dict(),
        fewer=kept[kept.lt(allowed, level="dataset")].to_dict(),
        tables=tables,
        methods=methods,
        parameters=parameters,
    )
