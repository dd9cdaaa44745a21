import numpy as np
import pytest

from antsift.evaluation.intervals import jackknife
from antsift.evaluation.metrics import METRICS
from antsift.evaluation.metrics.probabilities import areas_without_blocks


@pytest.mark.parametrize("name", ["roc_auc", "average_precision"])
@pytest.mark.parametrize("positive", [None, 1, 2])
def test_sorting_once_gives_the_plain_jackknife(name, positive):
    rng = np.random.default_rng(0)
    y, blocks = np.r_[2, rng.integers(2, size=199)], rng.integers(9, size=200)
    scores, weights = rng.random((200, 3)).round(1), rng.uniform(0.1, 2, 200)
    plain = jackknife(
        lambda rows: METRICS[name].score(y[rows], y[rows], scores[rows], positive, weights[rows]),
        blocks,
    )
    fast = areas_without_blocks(name, y, scores, positive, weights, blocks)
    assert fast == pytest.approx(plain, nan_ok=True)
