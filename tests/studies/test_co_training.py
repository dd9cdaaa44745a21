import pandas as pd
import pytest
from sklearn.datasets import load_wine

from antsift import CoTrainingActiveLearner
from antsift.evaluation.ranking import FAILS, HOLDS, UNCLEAR
from antsift.evaluation.splits import holdout_splits
from antsift.pipelines.active_learning import Parameters
from antsift.studies.co_training.analysis import analyse_curves, curve_areas
from antsift.studies.co_training.protocol import Setting, settings_grid, trace_settings
from antsift.studies.co_training.simulation import prepare_simulation

GRID = {
    "splitters": ["information_gain", "anova"],
    "learners": ["tree", "forest"],
    "contributions": ["entropy", "margin"],
}


def analysis_of(leaders, splitter="anova", n_datasets=8, **protocol):
    curves = pd.DataFrame(
        {
            "dataset": f"set{number}",
            "split": 0,
            **setting._asdict(),
            "spent": spent,
            "accuracy": 0.5
            + 0.01 * spent * (leaders.get(setting.variant, 0) + (setting.splitter == splitter)),
            "all_features": 0.5,
        }
        for number in range(n_datasets)
        for setting in settings_grid(**GRID)
        for spent in (0, 10)
    )
    return analyse_curves(curves, curve_areas(curves), Parameters(**GRID, **protocol).model_dump())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("n_datasets", "leaders", "verdicts"),
    [
        (8, {"ceal (entropy)": 1, "ceal (margin)": 1}, [HOLDS] * 3),
        (8, {"coactive": 1}, [FAILS] * 3),
        (8, {"coactive": 1, "ceal (margin)": 2}, [UNCLEAR, FAILS, HOLDS]),
        (3, {"ceal (entropy)": 1, "ceal (margin)": 1}, [UNCLEAR] * 3),
    ],
)
def test_ceal_is_judged_only_if_every_formula_agrees(n_datasets, leaders, verdicts):
    analysis = analysis_of(leaders, n_datasets=n_datasets)
    assert [claim.verdict for claim in analysis.claims[:3]] == verdicts
    assert ("depends on" in analysis.claims[0].notes[-1]) == (len(set(verdicts)) > 1)
    areas = analysis.by_factor["architecture"].means["area"]
    for variant, lead in leaders.items():
        assert areas[variant] - areas["random"] == pytest.approx(0.05 * lead)
    assert list(analysis.by_factor["learner"].curves) == ["tree", "forest"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("splitter", "protocol", "verdict"),
    [
        ("information_gain", {}, UNCLEAR),
        ("information_gain", {"first_labels": 10}, HOLDS),
        ("anova", {"dealing": "every_round"}, FAILS),
    ],
)
def test_the_splitters_are_judged_only_on_enough_labels(splitter, protocol, verdict):
    assert analysis_of({}, splitter, **protocol).claims[3].verdict == verdict


@pytest.mark.parametrize("dealing", ["once", "every_round"])
def test_the_settings_reach_the_learner_which_asks_one_row_a_round(dealing, monkeypatch):
    rounds, teach = [], CoTrainingActiveLearner.teach

    def noting(self, rows, labels):
        rounds.append((len(self.labelled_), len(rows), self.contribution, self.resplit))
        return teach(self, rows, labels)

    monkeypatch.setattr(CoTrainingActiveLearner, "teach", noting)
    X, y = load_wine(return_X_y=True)
    fold = prepare_simulation(pd.DataFrame(X), y, holdout_splits(y, 1, 0.3, 0)[0], 99, 0, 4)
    setting = Setting("ceal", "anova", "naive_bayes", "margin")
    trace_settings(fold, 0, [setting], 2, Parameters().batch_size, dealing)
    assert rounds == [(known, 1, "margin", dealing == "every_round") for known in (12, 13)]
