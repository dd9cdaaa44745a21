import datetime as dt
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator

from antsift._utils import frames
from antsift.errors import InputError
from antsift.learning.validation import (
    check_classes,
    check_feature_count,
    check_weights,
    check_X,
    check_y,
    column_names,
    column_position,
    drop_zero_weights,
)

COLUMNS = {
    "size": [1.5, None, 3.0],
    "town": ["Ely", "Ayr", None],
    "day": [dt.date(2020, 1, 2), None, dt.date(9999, 12, 31)],
}
LIBRARIES = [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch]


def fitted_on(X):
    estimator = BaseEstimator()
    check_X(estimator, X, reset=True)
    return estimator


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_frame_of_any_library_is_matched_by_name_and_keeps_its_kinds(library):
    estimator = fitted_on(library(COLUMNS))
    table = check_X(estimator, library(dict(reversed(COLUMNS.items()))), reset=False)
    assert estimator.feature_names_in_.tolist() == table.columns.tolist() == list(COLUMNS)
    assert [dtype.kind for dtype in table.dtypes] == ["f", "O", "M"]
    assert table["day"].dt.year.tolist()[::2] == [2020, 9999]
    assert table.isna().sum().tolist() == [1, 1, 1]


@pytest.mark.parametrize("library", LIBRARIES)
def test_rows_and_columns_are_taken_in_the_frames_own_type(library):
    frame = library(COLUMNS)
    taken = frames.take(frame, [2, 0], [True, False, True])
    assert type(taken) is type(frame)
    assert frames.names(taken).tolist() == ["size", "day"]
    assert frames.to_pandas(taken)["size"].tolist() == [3.0, 1.5]


def test_mixed_time_zones_are_dates_and_the_users_frame_is_unchanged():
    noons = [dt.datetime(2020, 1, 1, 12, tzinfo=ZoneInfo(zone)) for zone in ("UTC", "Asia/Tokyo")]
    days = pd.array(COLUMNS["day"], pd.ArrowDtype(pa.date32()))
    X = pd.DataFrame({"at": [*noons, None], "day": days}, index=[7, 7, 3])
    table = check_X(BaseEstimator(), X, reset=True)
    assert table["at"].dt.hour.tolist()[:2] == [12, 3]
    assert table["day"].dtype == "datetime64[ms]"
    assert X["at"].dtype == object


def test_whole_number_names_are_names():
    X = pd.DataFrame([[1, 2, 3]], columns=[400, 410, 1])
    estimator = fitted_on(X)
    for same in (X[[1, 400, 410]], X[[410, 1, 400]].rename(columns=str), pd.DataFrame(X.values)):
        assert check_X(estimator, same, reset=False).to_numpy().tolist() == [[1, 2, 3]]
    with pytest.raises(InputError, match=r"lacks \[410\] and also has \[420\]"):
        check_X(estimator, X.rename(columns={410: 420}), reset=False)
    names = column_names(estimator)
    assert [column_position(names, each, "keep") for each in (410, "410", 1, 0)] == [1, 1, 2, 0]


def test_a_frame_numbered_from_zero_is_matched_too():
    X = pd.DataFrame([[1, 2, 3]])
    assert check_X(fitted_on(X), X[[2, 0, 1]], reset=False).equals(X)
    with pytest.raises(ValueError, match="X has 2 features"):
        check_X(fitted_on(X), X[[0, 1]], reset=False)


def test_a_list_keeps_its_numbers_beside_its_text():
    table = check_X(BaseEstimator(), [[1.5, "a"], [2.5, "b"]], reset=True)
    assert table[0].tolist() == [1.5, 2.5]
    assert check_X(BaseEstimator(), [["1.5", "2"]], reset=True).tolist() == [[1.5, 2.0]]


def test_a_lazy_frame_is_refused():
    with pytest.raises(InputError, match="collect"):
        fitted_on(pl.LazyFrame(COLUMNS))


@pytest.mark.parametrize("kind", [list, np.array, pd.Categorical, pl.Series, pa.array])
def test_a_target_of_any_library_is_read_by_position(kind):
    assert check_classes(check_y(kind(["b", "a", "b"]), 3)).tolist() == ["b", "a", "b"]
    assert check_classes(check_y(kind([2, 1, 2]), 3)).dtype.kind == "i"


@pytest.mark.parametrize(
    "y",
    [
        np.eye(2),
        sparse.eye(2, format="csr"),
        [[1], [1, 2]],
        pd.Series([{"a"}, {"a", "b"}]),
        pl.DataFrame({"time": [1.0, 2.0], "event": [True, False]}),
        np.array([(True, 1.0), (False, 2.0)], dtype=[("event", bool), ("time", float)]),
    ],
)
def test_targets_with_several_values_in_a_row_are_refused(y):
    with pytest.raises(InputError, match="not supported"):
        check_y(y, 2)


@pytest.mark.parametrize(
    ("weights", "fault"),
    [
        ([1, -1], "negative in 1 of 2"),
        ([1, None], "missing"),
        (pd.array([1, None], dtype="Int64"), "missing"),
        (pl.Series([1, None]), "missing"),
        ([1, "heavy"], "not a number"),
        ([1, np.inf], "infinite"),
        ([0, 0], "zero in every row"),
        ([1, 2, 3], "one for each"),
    ],
)
def test_bad_weights_are_refused(weights, fault):
    with pytest.raises(InputError, match=fault):
        check_weights(weights, 2)


def test_rows_of_weight_zero_are_dropped_from_every_table():
    weights, X, y, groups = drop_zero_weights(
        check_weights([2, 0, 1], 3), pl.DataFrame(COLUMNS), pd.Series([7, 8, 9]), None
    )
    assert (weights.tolist(), X["size"].to_list(), y.tolist()) == ([2, 1], [1.5, 3.0], [7, 9])
    assert groups is None


def test_a_count_larger_than_the_table_is_clipped_with_a_warning():
    assert [check_feature_count("k", each, 13) for each in (1, 13, 0.5, 1.0)] == [1, 13, 6, 13]
    with pytest.warns(UserWarning, match="k=99 is more than the 13"):
        assert check_feature_count("k", 99, 13) == 13
    for bad in (0, 1.5, True, "3"):
        with pytest.raises(InputError, match="count from 1"):
            check_feature_count("k", bad, 13)
