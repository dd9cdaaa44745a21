"""Predicting a class from some probability up."""

from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np

from antsift.errors import InputError
from antsift.tables.parsing.labels import match_labels
from antsift.targets.options import Label

# A probability that is shown as the threshold, to nine decimals, reaches it.
_ROUNDING = 5e-10


@dataclass(frozen=True)
class Threshold:
    """The class `label`, numbered `code`, is predicted where it has at least this `probability`.

    Elsewhere the likeliest other class is.
    """

    label: Label
    code: int
    probability: float

    @classmethod
    def of(cls, probability: Any, positive: Any, classes: list[Label]) -> Self:
        """Check what a user asked for."""
        names = list(map(str, classes))
        if not classes:
            raise InputError.of("threshold_of_quantity")
        if not (isinstance(probability, Real) and 0 <= float(probability) <= 1):
            raise InputError.of("threshold_out_of_range", given=repr(probability))
        if positive is None:
            raise InputError.of("threshold_without_class", classes=names)
        if (name := match_labels([str(positive)], names)[str(positive)]) is None:
            raise InputError.of("no_such_class", label=str(positive), classes=names)
        code = names.index(name)
        return cls(classes[code], code, float(probability))

    def merits(self, chances: Any, n_classes: int) -> Any:
        """Return numbers that are greatest for the predicted class, from an array or a graph."""
        own = np.eye(n_classes)[self.code]
        is_short = np.less(chances, self.probability - _ROUNDING).astype(np.float64)
        return chances + own * (2 - 4 * is_short)

    def decide(self, chances: np.ndarray) -> np.ndarray:
        """Return each row's predicted class, as its code."""
        return self.merits(chances, chances.shape[1]).argmax(axis=1)
