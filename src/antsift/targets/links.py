"""The steps from a learner's scores to a target's own units. Each is plain data."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from antsift.storage.records import WITH_CLASS_NAME, any_subclass


class Step(ABC):
    """A function of outputs, which have a row for each row and a column for each output."""

    @abstractmethod
    def __call__(self, outputs: np.ndarray) -> np.ndarray: ...


AnyStep = Annotated[Step, any_subclass(Step), WITH_CLASS_NAME]
Steps = tuple[AnyStep, ...]


@dataclass(frozen=True)
class Affine(Step):
    """Times `slope`, plus an offset for each output, or one for all."""

    slope: float
    offsets: tuple[float, ...]

    def __call__(self, outputs: np.ndarray) -> np.ndarray:
        return self.slope * outputs + self.offsets


@dataclass(frozen=True)
class Softmax(Step):
    def __call__(self, outputs: np.ndarray) -> np.ndarray:
        odds = np.exp(outputs - outputs.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Log(Step):
    def __call__(self, outputs: np.ndarray) -> np.ndarray:
        return np.log(outputs)


@dataclass(frozen=True)
class Exp(Step):
    """The exponential, of `highest` at most: a line on the log scale grows without bound."""

    highest: float

    def __call__(self, outputs: np.ndarray) -> np.ndarray:
        return np.exp(np.minimum(outputs, self.highest))


@dataclass(frozen=True)
class Floor(Step):
    lowest: float

    def __call__(self, outputs: np.ndarray) -> np.ndarray:
        return np.maximum(outputs, self.lowest)


@dataclass(frozen=True)
class Fade(Step):
    """Unchanged up to `reach` either way, and then back to 0 at twice that."""

    reach: float

    def __call__(self, outputs: np.ndarray) -> np.ndarray:
        room = np.maximum(2 * self.reach - abs(outputs), 0.0)
        return np.minimum(np.maximum(outputs, -room), room)


@dataclass(frozen=True)
class Cumulative(Step):
    """From the log odds of "this grade or lower" to the probability of each of `count` grades."""

    count: int

    def __call__(self, outputs: np.ndarray) -> np.ndarray:
        at_most, steps = (1 + np.tanh(outputs / 2)) / 2, np.eye(self.count)
        return np.maximum(at_most @ (steps[:-1] - steps[1:]) + steps[-1], 0.0)


def through(steps: Iterable[Step], outputs: np.ndarray) -> np.ndarray:
    """Apply the steps in turn."""
    for step in steps:
        outputs = step(outputs)
    return outputs
