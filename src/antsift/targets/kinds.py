"""The kind of target for each task."""

import numpy as np

from antsift.targets.base import Target
from antsift.targets.classes import Classes
from antsift.targets.counts import Counts
from antsift.targets.grades import Grades
from antsift.targets.quantity import Quantity
from antsift.targets.survival import Survival

KINDS: dict[str, type[Target]] = {
    kind.task: kind for kind in (Classes, Quantity, Counts, Grades, Survival)
}


def as_target(y: np.ndarray | Target) -> Target:
    """Return floats as a quantity, and whole numbers as class codes from 0."""
    if isinstance(y, Target):
        return y
    y = np.asarray(y)
    if y.dtype.kind == "f":
        return Quantity(y)
    return Classes(y, name="", labels=list(range(int(y.max()) + 1)))
