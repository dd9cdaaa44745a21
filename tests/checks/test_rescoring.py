import numpy as np
import pytest

from antsift.reports.findings import other_scores, qualifier
from benchmarks import misleading_tables as invented
from tests.checks.scoring import checked
from tests.workflows.select.answering import planted


@pytest.mark.parametrize("metric", ["error_rate", "roc_auc"])
def test_new_groups_are_scored_on_rows_of_groups_never_seen(metric):
    frame = invented.named_people(np.random.default_rng(0))[0]
    found, calls = checked(frame, metric)
    assert calls
    assert not any(set(frame["name"][train]) & set(frame["name"][test]) for train, test in calls)
    (warning,) = found
    assert (warning.code, warning.columns, warning.headline) == ("group", ["name"], True)
    assert "group='name'" in str(warning)
    assert qualifier(found) == " for new rows of known values of 'name'"


@pytest.mark.parametrize("metric", ["mae"])
def test_later_rows_are_scored_from_earlier_ones_only(metric):
    frame = invented.dated_trend(np.random.default_rng(0))[0]
    # Its random walk alone sometimes levels off.
    frame["y"] += 20 * frame["date"].rank(pct=True)
    found, calls = checked(frame, metric)
    assert calls
    assert all(frame["date"][train].max() < frame["date"][test].min() for train, test in calls)
    (other,) = other_scores(found)
    assert (other["kind"], other["column"]) == ("time", "date")
    assert other["low"] < other["score"] < other["high"]
    assert (found[0].option, found[0].headline) == ("time", True)


def test_groups_are_kept_apart_forward_in_time_too():
    frame = invented.named_people(np.random.default_rng(0))[0].assign(day=range(invented.ROWS))
    found, calls = checked(frame, "accuracy", time="day")
    assert other_scores(found)[0]["column"] == "name"
    for train, test in calls:
        assert train.max() < test.min()
        assert not set(frame["name"][train]) & set(frame["name"][test])


def test_nothing_is_scored_again_without_cause():
    assert checked(planted(), "accuracy") == ([], [])
    people = invented.named_people(np.random.default_rng(0))[0]
    assert checked(people, "accuracy", group="name") == ([], [])
