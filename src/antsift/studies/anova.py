"""The analysis of variance of a full factorial experiment that was run in blocks."""

from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

from antsift.errors import InputError
from antsift.evaluation.ranking import holm
from antsift.results.anova import Analysis, Term

SIGNIFICANCE = 0.05
# Sums of squares below this are rounding error.
_NOTHING = 1e-18


def analyse(
    runs: pd.DataFrame, factors: list[str], *, blocks: list[str], response: str = "score"
) -> Analysis:
    """Fit main effects, two-way interactions and blocks, every level as a category.

    Parameters
    ----------
    runs : DataFrame
        A row for each run; every cell must occur equally often in every block.
    factors : list of str
    blocks : list of str
        The columns that together name a run's block.
    response : str

    Returns
    -------
    Analysis
    """
    counts = runs.groupby([*factors, *blocks], sort=False).size()
    block = runs.groupby(blocks, sort=False).ngroup()
    n_cells = runs[factors].nunique().prod()
    if block.nunique() < 2 or counts.nunique() > 1 or len(counts) != n_cells * block.nunique():
        raise InputError("The analysis needs every cell equally often in each of several blocks.")

    terms = [(factor,) for factor in factors] + list(combinations(factors, 2))
    symbols = {factor: f"x{place}" for place, factor in enumerate(factors)}
    coded = pd.DataFrame({symbols[f]: pd.factorize(runs[f])[0] for f in factors})
    centre = runs[response].mean()
    coded = coded.assign(block=block.to_numpy(), response=runs[response].to_numpy() - centre)
    labels = {":".join(f"C({symbols[f]})" for f in term): " × ".join(term) for term in terms}
    labels["C(block)"] = "block"
    fit = ols(f"response ~ {' + '.join(labels)}", coded).fit()
    table = _table(fit, labels | {"Residual": "residual"})

    effects = [_effect(runs, term, response, table) for term in terms]
    main_effects, interactions = effects[: len(factors)], effects[len(factors) :]
    joint = [effect.factors for effect in interactions if effect.matters]
    return Analysis(
        table=table,
        main_effects=main_effects,
        interactions=interactions,
        fitted=fit.fittedvalues.to_numpy() + centre,
        residuals=fit.resid.to_numpy(),
        best_levels=_best_levels(runs, factors, joint, response),
    )


def _table(fit: Any, labels: dict[str, str]) -> pd.DataFrame:
    with np.errstate(divide="ignore", invalid="ignore"):
        # The design is balanced, so every type of sum of squares gives the same table.
        table = anova_lm(fit).loc[list(labels)].rename(index=labels, columns={"PR(>F)": "p"})
    residual = table.loc["residual"]
    terms = table.drop(index="residual")
    # With a constant response, F would compare one rounding error with another.
    terms.loc[terms["sum_sq"] < _NOTHING, ["sum_sq", "F", "p"]] = 0.0, 0.0, 1.0
    tested = terms.drop(index="block")
    terms["p_holm"] = pd.Series(holm(tested["p"].to_numpy()), tested.index)
    terms["partial_eta_sq"] = terms["sum_sq"] / (terms["sum_sq"] + residual["sum_sq"] + _NOTHING)
    excess = (terms["df"] * (terms["F"] - 1)).clip(lower=0)
    terms["partial_omega_sq"] = 1 - fit.nobs / (excess + fit.nobs)
    whole = pd.concat([terms, table.loc[["residual"]]]).drop(columns="mean_sq")
    return whole.astype({"df": int}).rename_axis("term")


def _effect(runs: pd.DataFrame, term: tuple[str, ...], response: str, table: pd.DataFrame) -> Term:
    means = runs.groupby(list(term))[response].mean()
    df, sum_sq = table.loc["residual", ["df", "sum_sq"]]
    error = np.sqrt(sum_sq / df * len(means) / len(runs))
    return Term(
        factors=term,
        means=means,
        margin=float(error * stats.t.ppf(1 - SIGNIFICANCE / 2, df)),
        range_margin=float(error * _tukey_quantile(len(means), df)),
        matters=bool(table.loc[" × ".join(term), "p_holm"] < SIGNIFICANCE),
    )


@cache
def _tukey_quantile(n_means: int, df: float) -> float:
    # Each one is a slow numerical integral, and most effects share theirs.
    return stats.studentized_range.ppf(1 - SIGNIFICANCE, n_means, df)


def _best_levels(
    runs: pd.DataFrame, factors: list[str], joint: list[tuple[str, ...]], response: str
) -> dict[str, Any]:
    def mean_at(*term: str) -> pd.Series:
        return runs.groupby(list(term))[response].transform("mean")

    predicted = sum(mean_at(factor) for factor in factors)
    predicted += sum(mean_at(a, b) - mean_at(a) - mean_at(b) for a, b in joint)
    return runs[factors].iloc[[np.argmax(np.round(predicted, 12))]].to_dict("records")[0]
