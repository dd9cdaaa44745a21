import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from antsift.tables.bins import equal_frequency_bins, histogram_bins


def test_equal_values_share_the_bin_of_their_middle_rank():
    values = np.array([9, 1, 5, 5, 5, 5, 2, 8])
    assert equal_frequency_bins(values, 4).tolist() == [3, 0, 2, 2, 2, 2, 0, 3]


def test_a_weight_counts_as_copies_of_a_row():
    values, weights = np.arange(5), np.array([4, 1, 1, 1, 2])
    weighted = equal_frequency_bins(values, 3, weights).repeat(weights)
    np.testing.assert_array_equal(weighted, equal_frequency_bins(values.repeat(weights), 3))


@given(st.integers(0, 999), st.integers(1, 400))
def test_bins_keep_the_order_and_set_missing_values_apart(seed, n_values):
    values = np.random.default_rng(seed).integers(n_values, size=500) ** 3.0
    values[::7] = np.nan
    bins, present = histogram_bins(values), ~np.isnan(values)
    assert ((bins > 0) == present).all()
    assert bins.max() < 64
    assert (np.diff(bins[present][np.argsort(values[present])].astype(int)) >= 0).all()
    assert len(set(bins[present])) >= min(len(set(values[present])), 40)
