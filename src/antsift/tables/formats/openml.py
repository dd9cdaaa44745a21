"""Data sets on OpenML, fetched and cached by scikit-learn."""

import re
import warnings
from typing import Any

import numpy as np
import pandas as pd

from antsift.errors import InputError
from antsift.tables.formats import limits
from antsift.tables.formats.context import Columns, ReadingContext
from antsift.tables.formats.frame import read_frame

PREFIX = "openml:"


def is_openml(source: object) -> bool:
    return str(source).lower().startswith(PREFIX)


def read_openml(source: str, context: ReadingContext) -> Columns:
    """Return the set that `openml:ID` names, with its usual target last."""
    from sklearn import datasets

    number = source[len(PREFIX) :]
    if not re.fullmatch("[0-9]+", number):
        raise InputError.of("openml_number", table=source)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # one for each retry
            fetched = datasets.fetch_openml(data_id=int(number), as_frame="auto", n_retries=1)
    except (OSError, ValueError) as error:
        code = "openml_unreachable" if isinstance(error, OSError) else "openml_unusable"
        cause = " ".join(str(error).split()).rstrip(".")
        raise InputError.of(code, table=source, cause=cause) from error
    titles = [*fetched.feature_names, *fetched.target_names]
    frame = _densified(fetched, source) if fetched.frame is None else fetched.frame
    return read_frame(frame[titles], context)


def _densified(fetched: Any, source: str) -> pd.DataFrame:
    """A sparse set comes as a matrix, with its categories as their positions in a list."""
    limits.check_shape(source, *fetched.data.shape)
    frame = pd.DataFrame(fetched.data.toarray(), columns=fetched.feature_names)
    for name, labels in (fetched.categories or {}).items():
        if name in frame:
            frame[name] = pd.Categorical.from_codes(frame[name].fillna(-1).astype(int), labels)
    for position, name in enumerate(fetched.target_names):
        target = np.reshape(fetched.target, (len(frame), -1))[:, position]
        frame[name] = pd.Categorical(target) if target.dtype == object else target
    return frame
