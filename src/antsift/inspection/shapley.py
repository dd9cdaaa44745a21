"""Each column's Shapley share of what a fitted model gains on held-out rows.

This is SAGE (Covert, Lundberg and Lee, NeurIPS 2020): columns are revealed in a random order, and
each is credited with the fall in loss that it brings. Other rows stand for the hidden ones.
"""

import numpy as np

from antsift.learning.dataset import Dataset
from antsift.models.model import Model


def loss_gains(
    model: Model, owners: np.ndarray, others: Dataset, new: Dataset, rng: np.random.Generator
) -> np.ndarray:
    """Return an unbiased draw, for each of the `new` rows, of the gain due to each owner.

    `owners` has a number for each of the model's columns. Those that share one are revealed as one.
    """
    present, places = np.unique(owners[model.layout.sources], return_inverse=True)
    codes, chances = model.encode(new.X), others.row_weights / len(others)
    turns = rng.random((len(codes), len(present))).argsort(axis=1)
    donors = model.encode(others.X.iloc[rng.choice(len(others), 2 * len(codes), p=chances)])
    losses = []
    for turn in range(len(present)):
        mixed = np.where(turns[:, places] < turn, codes, donors.reshape(2, *codes.shape))
        one, other = np.split(model.outputs(mixed.reshape(donors.shape)), 2)
        # The mean of two draws errs by itself, half as much as one does. This takes that off.
        alone = (new.target.losses(one) + new.target.losses(other)) / 2
        losses.append(2 * new.target.losses((one + other) / 2) - alone)
    falls = -np.diff([*losses, new.target.losses(model.outputs(codes))], axis=0).T
    gains = np.zeros((len(codes), owners.max() + 1))
    gains[:, present] = np.take_along_axis(falls, turns, axis=1)
    return gains
