import numpy as np
import pandas as pd

from antsift.learning.dataset import Dataset
from antsift.models.boosting import fit_boosting
from antsift.models.effort import SKETCH
from antsift.models.training import Training
from antsift.targets import Classes


def test_many_distinct_classes_are_learnt_well_in_few_splits():
    rng, y = np.random.default_rng(0), np.arange(600) % 20
    X = pd.DataFrame(3 * rng.normal(size=(20, 30))[y] + rng.normal(size=(600, 30)))
    training = Training.of(Dataset(X.add_prefix("x"), Classes(y, "y", list(range(20)))), 0, SKETCH)

    fit, _ = fit_boosting(training)

    assert np.mean(fit.out_of_fold.argmax(axis=1) == y[training.validated]) > 0.95
    assert training.losses(fit.out_of_fold).mean() < 0.05
    assert sum(len(trees.feature) for trees in fit.predictor.leaves()) < 2_000
