"""From one row for each fit, to the tables of the manual."""

import pandas as pd

MEASURES = ["knn", "features", "seconds"]


def by_dataset(fits: pd.DataFrame) -> pd.DataFrame:
    """Average over folds. `guided_knn` is the colony's accuracy on the very same folds."""
    fold = ["suite", "dataset", "turn"]
    guided = fits[fits["method"] == "guided"].set_index(fold)["knn"].rename("guided_knn")
    grouped = fits.join(guided, on=fold).groupby(["suite", "method", "dataset"], sort=False)
    return grouped[[*MEASURES, "guided_knn"]].mean().assign(folds=grouped.size()).reset_index()


def by_method(means: pd.DataFrame) -> pd.DataFrame:
    """Average over data sets, and say how far and how surely the colony leads."""
    everything = means[means["method"] == "all features"].set_index(["suite", "dataset"])["knn"]
    means = means.join(everything.rename("all"), on=["suite", "dataset"])
    means = means.assign(lead=means["guided_knn"] - means["knn"], gain=means["knn"] - means["all"])
    grouped = means.groupby(["suite", "method"], sort=False)
    return (
        grouped[MEASURES]
        .mean()
        .assign(
            sets=grouped.size(),
            folds=grouped["folds"].max(),
            worst_against_all=grouped["gain"].min(),
            guided_lead=grouped["lead"].mean(),
            lead_standard_error=grouped["lead"].sem(),
        )
        .reset_index()
    )
