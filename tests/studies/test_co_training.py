import pandas as pd
import pytest

from antsift.evaluation.ranking import FAILS, HOLDS, UNCLEAR
from antsift.studies.co_training.findings import curve_areas, find
from antsift.studies.co_training.protocol import settings_grid


@pytest.mark.parametrize(
    ("n_datasets", "strategy", "splitter", "verdicts"),
    [
        (8, "ceal", "anova", [HOLDS, FAILS, HOLDS, HOLDS]),
        (8, "sslca", "information_gain", [FAILS, HOLDS, UNCLEAR, UNCLEAR]),
        (3, "ceal", "anova", [UNCLEAR] * 4),
    ],
)
def test_verdicts_follow_the_curves(n_datasets, strategy, splitter, verdicts):
    curves = pd.DataFrame(
        {
            "dataset": f"set{number}",
            "split": 0,
            **setting._asdict(),
            "spent": spent,
            "accuracy": 0.5
            + 0.01 * spent * ((setting.strategy == strategy) + (setting.splitter == splitter)),
            "all_features": 0.5,
        }
        for number in range(n_datasets)
        for setting in settings_grid(["information_gain", "anova"], ["tree", "forest"])
        for spent in (0, 10)
    )
    findings = find(curves, curve_areas(curves), "information_gain", "tree")
    assert [claim.verdict for claim in findings.claims] == verdicts
    means = findings.by_factor["architecture"].means
    assert means["area"][strategy] - means["area"]["random"] == pytest.approx(0.05)
    assert list(findings.by_factor["learner"].curves) == ["tree", "forest"]
