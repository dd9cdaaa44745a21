"""The `aco_fs` section of the parameters."""

from typing import Any, Literal

import numpy as np
from pydantic import Field

from antsift.errors import InputError, suggest
from antsift.evaluation.splits import Protocol, Split, protocol_splits
from antsift.parameters import validate
from antsift.runtime.parameters import Joined
from antsift.selection.cosine import CosineColony
from antsift.selection.guided import GuidedColony
from antsift.selection.problem import Strategy
from antsift.selection.sweep import ClassifierName, ClassifierSettings

Levels = dict[str, Any] | None


class Parameters(ClassifierSettings):
    """See `conf/base/parameters_aco_fs.yml`."""

    study: bool = False
    strategies: Joined[Literal["cosine", "guided"]] = Field(["cosine", "guided"], min_length=1)
    cosine: CosineColony = CosineColony()
    guided: GuidedColony = GuidedColony()
    tuned: bool = False
    classifiers: Joined[ClassifierName] = Field(["knn", "svm"], min_length=1)
    protocols: Joined[Protocol] = Field(["holdout", "10fold"], min_length=1)
    holdouts: int = Field(default=5, ge=1)
    test_share: float = Field(default=1 / 3, ge=0.05, le=0.9)
    folds: int = Field(default=10, ge=2)
    inner_folds: int = Field(default=5, ge=2)
    grid_points: int = Field(default=60, ge=2)
    random_orders: int = Field(default=3, ge=1)
    positive_class: str | bool | None = None

    def colony(self, strategy: str, tuned: Levels = None) -> Strategy:
        """Return one strategy's settings, with the levels that `tuning` chose if they are its."""
        settings = getattr(self, strategy)
        if tuned is None or tuned["strategy"] != strategy:
            return settings
        return validate(type(settings), settings.model_dump() | tuned["levels"], strategy)

    def splits(self, protocol: Protocol, y: np.ndarray, seed: int) -> list[Split]:
        """Return one protocol's splits."""
        return protocol_splits(
            protocol,
            y,
            seed,
            n_holdouts=self.holdouts,
            test_share=self.test_share,
            n_folds=self.folds,
        )

    def positive_code(self, classes: list[str]) -> int | None:
        """Return the position of the positive class among `classes`, if one was named."""
        if self.positive_class is None:
            return None
        wanted = str(self.positive_class)
        folded = [label.casefold() for label in classes]
        if wanted.casefold() not in folded:
            raise InputError(f"There is no class {wanted!r}. {suggest(wanted, classes)}")
        return folded.index(wanted.casefold())
