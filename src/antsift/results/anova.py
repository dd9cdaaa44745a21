"""What an analysis of variance found."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Term:
    """One factor, or the interaction of two, with the mean response at each level.

    `margin` is half the 95% interval of one mean, and `range_margin` that of the difference of any
    two, all at once (Tukey). It `matters` if its corrected p-value is below 5%.
    """

    factors: tuple[str, ...]
    means: pd.Series
    margin: float
    range_margin: float
    matters: bool

    @property
    def name(self) -> str:
        return " × ".join(self.factors)

    @property
    def range(self) -> float:
        return float(self.means.max() - self.means.min())


@dataclass(frozen=True)
class Analysis:
    """What `studies.anova.analyse` found.

    `table` has a row for each term, "block" and "residual"; `p_holm` is corrected over the terms.
    `best_levels` is the cell that the main effects, and the interactions that matter, predict best.
    """

    table: pd.DataFrame
    main_effects: list[Term]
    interactions: list[Term]
    fitted: np.ndarray
    residuals: np.ndarray
    best_levels: dict[str, Any]

    @property
    def that_matter(self) -> list[Term]:
        """The effects that pass the corrected test."""
        return [effect for effect in self.main_effects + self.interactions if effect.matters]
