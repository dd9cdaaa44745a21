"""A rule list as a model that can be saved, loaded and applied."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd

from antsift.errors import InputError
from antsift.learning.inputs import Cells
from antsift.models.portable import PortableModel, refuse_level
from antsift.rules import RuleList
from antsift.rules.stored import list_at_threshold, predict_rules, stored_sql
from antsift.targets.threshold import Threshold


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RuleModel(PortableModel):
    """A rule list that reads new rows as its table was read."""

    rule_list: dict[str, Any]

    @cached_property
    def rules(self) -> RuleList:
        return RuleList.from_dict(self.rule_list)

    @property
    def threshold(self) -> Threshold | None:
        stored = self.rule_list.get("threshold")
        return Threshold(**stored) if stored else None

    def at_threshold(self, threshold: float, positive: Any = None) -> Self:
        if positive is None and self.threshold:
            positive = self.threshold.label
        if positive is None and self.promise:
            positive = self.promise.positive
        cut = Threshold.of(threshold, positive, self.rules.classes)
        return replace(self, rule_list=list_at_threshold(self.rule_list, cut))

    def translated(self, path: Path) -> bytes:
        if path.suffix.lower() != ".sql":
            raise InputError.of("export_wrong_suffix", name=path.name, suffix=".sql")
        content = vars(self.inputs) | {"rule_list": self.rule_list, "target": self.target_name}
        return stored_sql(content).encode()

    def _columns(self, typed: Cells, level: float | None) -> dict[str, Any]:
        refuse_level(level)
        predicted = predict_rules(self.rules, pd.DataFrame(typed))
        return {name: column.array for name, column in predicted.items()}
