import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from antsift.studies.sweep import refined_sweep, thinned_counts


@given(st.integers(1, 5000), st.integers(2, 80))
def test_thinned_counts_rise_from_one_to_the_largest(largest, n_points):
    counts = thinned_counts(largest, n_points)
    assert (counts[0], counts[-1], len(counts)) == (1, largest, min(largest, n_points))
    assert (np.diff(counts) > 0).all()


def test_a_thinned_sweep_is_refined_onto_its_peak():
    counts, scores = refined_sweep(lambda k: -abs(k - 333.0)[None, None], 500, 60)
    assert counts[scores.argmax()] == 333
    assert len(counts) < 80
