"""What `apply` gives for new rows."""

from dataclasses import dataclass

import pandas as pd

from antsift.findings import Finding


@dataclass(frozen=True)
class Applied:
    """The copied columns and the predictions, with what to say about them.

    `warnings` change the score to expect, `notes` say what was assumed, and `figures` are about
    the threshold, the reasons and the score on these rows.
    """

    target: str
    table: pd.DataFrame
    warnings: list[Finding]
    notes: list[Finding]
    figures: list[Finding]
