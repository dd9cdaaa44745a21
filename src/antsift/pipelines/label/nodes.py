"""The workflow `label` as a node."""

from typing import Any

import pandas as pd

from antsift.runtime.sources import Source
from antsift.tables.table import Table
from antsift.workflows.calling import Request
from antsift.workflows.label.parameters import LabelParameters
from antsift.workflows.label.workflow import run_label
from antsift.workflows.steps import Steps


def choose_rows(
    table: Table, options: LabelParameters, seed: int, *, source: Source
) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, Any]]:
    """Return the rows to label next, all rows with their predictions, and the facts."""
    request = Request(source.location, source.target, source.encoding, options, seed)
    labelling = run_label(table, request, Steps())
    return labelling.questions, labelling.predictions, labelling.facts
