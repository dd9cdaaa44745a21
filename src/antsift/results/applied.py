"""What `apply` gives for new rows."""

from dataclasses import dataclass

import pandas as pd

from antsift.models.check import Check


@dataclass(frozen=True)
class Applied:
    """The copied columns and the predictions, with what to say about them."""

    table: pd.DataFrame
    check: Check
