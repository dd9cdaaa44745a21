import numpy as np
import pandas as pd
import pytest

import antsift
from antsift.reports.rules import trust


def mined(frame, **options):
    return antsift.mine_rules(frame, "died", folds=3, workers=1, progress=False, **options).stored


def patients(risk_of_old, risk_of_young, rows=600):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.uniform(0, 100, (rows, 4)).round(), columns=["age", *"abc"])
    risk = np.where(frame["age"] > 60, risk_of_old, risk_of_young)
    return frame.assign(died=(rng.random(rows) < risk).astype(int))


@pytest.mark.slow
def test_a_planted_segment_is_confirmed_at_its_true_risk_of_the_class_that_means_yes():
    result = mined(patients(0.95, 0.45), metric="log_loss", max_conditions=1)
    assert result.positive == 1
    assert [verdict for verdict, _ in trust(result)] == ["Yes", "Yes"]
    shares = sorted((test.share for test in result.heldout.rule_tests), key=lambda s: s.value)
    for share, risk in zip(shares, (0.45, 0.95), strict=True):
        assert share.low < risk < share.high


@pytest.mark.slow
def test_no_rule_that_was_fitted_to_noise_is_confirmed():
    result = mined(patients(0.5, 0.5, rows=200), strategy="published")
    verdicts = [verdict for verdict, _ in trust(result)]
    assert verdicts
    assert not any(verdict.startswith("Yes") for verdict in verdicts)
