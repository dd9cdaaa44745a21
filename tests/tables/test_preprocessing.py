import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats.mstats import winsorize

from antsift.tables.preprocessing import Coding, ScaledEncoder, robust_scale


@pytest.fixture
def frame():
    return pd.DataFrame(
        {
            "city": ["Van", "Bursa", None, "Van"],
            "dose": [1.0, np.nan, 3.0, 5.0],
            "seen": pd.to_datetime(["2024-01-01", "2024-01-02", "2024-01-03", "2024-01-08"]),
        }
    )


def test_trees_get_codes_missing_values_and_the_weekday(frame):
    coding = Coding.of(frame)
    assert coding.parts.tolist() == ["category", "number", "number", "day_of_week"]
    assert coding.sources.tolist() == [0, 1, 2, 2]
    new = frame.assign(city=["Van", "Bursa", None, "Rize"])
    expected = [
        [0, 1, np.nan, np.nan],
        [1, np.nan, 3, 5],
        [19723, 19724, 19725, 19730],
        [0, 1, 2, 0],
    ]
    np.testing.assert_array_equal(coding(new).T, expected)


def test_a_time_column_gives_its_calendar_but_not_its_trend():
    frame = pd.DataFrame({"at": pd.date_range("2020-01-01", periods=900, freq="13h")})
    assert Coding.of(frame, trend_free=["at"]).parts.tolist() == [
        "day_of_week",
        "hour",
        "month",
        "day_of_year",
    ]
    assert ScaledEncoder(trend_free=["at"]).fit_transform(frame).shape == (900, 7 + 24 + 12 + 2)


def test_linear_models_get_finite_numbers_and_indicators(frame):
    encoder = ScaledEncoder().fit(frame)
    encoded = encoder.transform(frame)
    assert np.isfinite(encoded).all()
    assert encoder.sources_.tolist() == [0, 0, 0, 1, 1, 2, 2, 2, 2]
    assert encoded[:, encoder.sources_ == 0].sum(axis=1).tolist() == [1, 1, 1, 1]
    assert encoded[:, (encoder.sources_ == 1) & encoder.indicators_].ravel().tolist() == [
        0,
        1,
        0,
        0,
    ]


def test_one_wild_cell_moves_no_other():
    X = np.random.default_rng(0).normal(size=(200, 1))
    wild = np.vstack([X[:-1], [[1e9]]])
    clean, scaled = ScaledEncoder().fit_transform(X), ScaledEncoder().fit_transform(wild)
    np.testing.assert_allclose(scaled[:-1], clean[:-1], atol=0.1)
    assert scaled[-1, 0] == 5


def test_a_far_date_swamps_no_other():
    days = np.array([*np.arange("2020-01-01", "2020-03-01", dtype="M8[D]"), "9999-12-31"], "M8[s]")
    assert ScaledEncoder().fit_transform(pd.DataFrame({"until": days}))[:-1, 0].std() > 0.9


@given(st.integers(0, 999))
def test_the_robust_scale_is_the_median_and_the_winsorised_deviation(seed):
    rng = np.random.default_rng(seed)
    X = rng.standard_t(2, size=(100, 3)) + 50
    X[80:, 1] = np.nan
    for column, centre, spread in zip(X.T, *robust_scale(X), strict=True):
        column = column[~np.isnan(column)]
        share = (np.ceil(0.025 * len(column)) + 0.01) / len(column)
        assert centre == pytest.approx(np.median(column))
        assert spread == pytest.approx(winsorize(column, (share, share)).std())
