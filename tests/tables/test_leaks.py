import numpy as np
import pandas as pd

from antsift.tables.row_groups import repeats_are_chance, row_patterns


def test_patterns_match_the_plain_comparison_of_rows():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"a": rng.choice([0.0, -0.0, 1, np.nan], 200), "b": rng.choice(["x", "y", None], 200)}
    )
    expected = X.groupby(["a", "b"], dropna=False, sort=False).ngroup()
    assert row_patterns(X).tolist() == expected.tolist()


def test_copies_are_told_from_repeats_that_must_happen():
    rng = np.random.default_rng(0)
    few = pd.DataFrame(rng.integers(0, 2, (300, 3)))
    copied = pd.concat([pd.DataFrame(rng.integers(0, 2, (100, 10)))] * 3)
    assert repeats_are_chance(few, row_patterns(few), rng)
    assert not repeats_are_chance(copied, row_patterns(copied), rng)
