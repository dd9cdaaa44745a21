"""A rule list as a model that can be saved, loaded and applied."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from antsift.learning.inputs import Cells
from antsift.models.portable import PortableModel, refuse_level
from antsift.rules import RuleList
from antsift.rules.stored import predict_rules


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RuleModel(PortableModel):
    """A rule list that reads new rows as its table was read."""

    rule_list: dict[str, Any]

    @cached_property
    def rules(self) -> RuleList:
        return RuleList.from_dict(self.rule_list)

    def _columns(self, typed: Cells, level: float | None) -> dict[str, Any]:
        refuse_level(level)
        predicted = predict_rules(self.rules, pd.DataFrame(typed))
        return {name: column.array for name, column in predicted.items()}
