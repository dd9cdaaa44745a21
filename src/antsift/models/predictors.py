"""What a fitted learner leaves behind: arrays that turn encoded rows into outputs."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np

from antsift.storage.records import WITH_CLASS_NAME, Array, any_subclass
from antsift.tables.preprocessing import Scaling
from antsift.targets.links import Step, Steps, through


@dataclass(frozen=True)
class Encoded:
    """Rows as a `Coding` gives them, and on demand as the `Scaling` does."""

    codes: np.ndarray
    scaling: Scaling

    @cached_property
    def scaled(self) -> np.ndarray:
        return self.scaling(self.codes)

    def take(self, rows: np.ndarray) -> "Encoded":
        return Encoded(self.codes[rows], self.scaling)


class Predictor(ABC):
    """Gives a row of outputs for each row."""

    @abstractmethod
    def __call__(self, X: Encoded) -> np.ndarray: ...

    def then(self, *steps: Step) -> "Predictor":
        """Return the predictor whose outputs have passed through `steps`."""
        return Mix((self,), (1.0,), steps) if steps else self

    def leaves(self) -> Iterator["Predictor"]:
        """Yield the predictors that this one is made of."""
        yield self


AnyPredictor = Annotated[Predictor, any_subclass(Predictor), WITH_CLASS_NAME]


@dataclass(frozen=True)
class Mix(Predictor):
    """The weighted sum of its members' outputs, passed through `steps`."""

    members: tuple[AnyPredictor, ...]
    shares: tuple[float, ...]
    steps: Steps = ()

    @classmethod
    def mean_of(cls, members: list[Predictor]) -> "Mix":
        return cls(tuple(members), (1 / len(members),) * len(members))

    def __call__(self, X: Encoded) -> np.ndarray:
        parts = [share * member(X) for share, member in zip(self.shares, self.members, strict=True)]
        return through(self.steps, np.sum(parts, axis=0))

    def then(self, *steps: Step) -> "Mix":
        return Mix(self.members, self.shares, self.steps + steps)

    def leaves(self) -> Iterator[Predictor]:
        for member in self.members:
            yield from member.leaves()


@dataclass(frozen=True)
class Linear(Predictor):
    """`coefficients` has a row for each scaled column, and a column for each output."""

    coefficients: Array
    intercepts: Array

    def __call__(self, X: Encoded) -> np.ndarray:
        return X.scaled @ self.coefficients + self.intercepts
