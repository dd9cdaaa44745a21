"""Regular expressions over whole columns."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


def fullmatch(cells: pd.Series, pattern: str) -> pd.Series:
    """Mark the cells that `pattern` matches from end to end.

    pandas 3 takes longer to inspect a pattern than Arrow takes to run it, and pandas 2 anchors
    only the last of its alternatives.
    """
    found = pc.match_substring_regex(pa.array(cells, pa.large_string()), f"^(?:{pattern})$")
    return pd.Series(found.fill_null(False).to_numpy(zero_copy_only=False), index=cells.index)
