"""Telling a subject, whom new rows will not share, from a place or a category, which they will.

No test of the rows alone can: a postcode's houses are as alike as a patient's visits. So the
column's name decides between readings that the data allow.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd

from antsift.checks.groups import FEWEST_GROUPS, MANY_GROUPS, group_codes, is_name
from antsift.checks.quick_model import Suspicion
from antsift.tables.encoding import is_categorical
from antsift.tables.names import name_words

_SUBJECTS = {
    *("patient", "subject", "subj", "participant", "respondent", "person", "individual", "child"),
    *("customer", "client", "user", "member", "account", "household", "family", "donor", "mother"),
    *("student", "pupil", "employee", "worker", "driver", "player", "athlete", "speaker", "writer"),
    *("animal", "mouse", "rat", "cow", "pig", "dog", "chick", "bird", "fish", "plant", "tree"),
    *("machine", "device", "engine", "unit", "specimen", "firm", "company", "policy", "case"),
    *("id", "pid", "uid", "mrn", "usubjid", "subjid", "ptid"),
}
_SHARED = {
    *("zip", "zipcode", "postcode", "postal", "post", "plz", "city", "town", "village", "county"),
    *("state", "province", "country", "region", "district", "borough", "area", "zone", "suburb"),
    *("neighborhood", "neighbourhood", "municipality", "tract", "location", "place", "street"),
    *("store", "shop", "branch", "outlet", "station", "airport", "origin", "dest", "destination"),
    *("school", "hospital", "clinic", "site", "centre", "center", "department", "dept", "team"),
    *("make", "model", "brand", "manufacturer", "product", "item", "sku", "carrier", "route"),
    *("category", "type", "kind", "class", "genre", "species", "occupation", "job", "industry"),
    *("color", "colour", "hour", "day", "week", "month", "year"),
}
_LABELS = {"id", "no", "nr", "num", "number", "code", "key", "name", "ref", "identifier", "serial"}
# With fewer of its rows repeating a subject, keeping them together changes no score.
_LEAST_REPEATS = 0.05


def named_subject(
    frame: pd.DataFrame, people: Collection[str], units: np.ndarray
) -> Suspicion | None:
    """Return the column with most groups among those that name a subject and repeat it.

    The columns in `people` hold such things as e-mail addresses, and need no telling name. The
    folds already keep the rows of each of `units` together.
    """
    found, originals = [], np.unique(units, return_index=True)[1]
    for name in frame.columns:
        if name not in people and not (_names_subject(name) and _holds_subjects(frame[name])):
            continue
        codes = group_codes(frame[name])
        distinct = len(np.unique(codes[originals]))
        if FEWEST_GROUPS <= distinct <= (1 - _LEAST_REPEATS) * len(originals):
            found.append(Suspicion([name], codes, gain=0.0, is_clear=True))
    return max(found, key=lambda each: each.values.max(), default=None)


def is_shared(groups: Suspicion) -> bool:
    """Tell whether the groups are places or categories."""
    return bool(np.mean([bool(_SHARED & {*name_words(name)}) for name in groups.columns]) >= 0.5)


def are_subjects(groups: Suspicion, frame: pd.DataFrame) -> bool:
    """Tell whether groups that help to predict the target are subjects.

    Without a telling name they must be many, small and about equal in size, as in a study that
    measures each so many times. A category has large groups, or a few large and many rare ones.
    A rounded measurement has even groups too, but for the small ones at its ends.
    """
    (name, *others), sizes = groups.columns, np.bincount(groups.values)
    if not others and _names_subject(name):
        return True
    if not (others or _is_label(frame[name]) or np.quantile(sizes, 0.1) >= np.median(sizes) / 2):
        return False
    are_many = len(sizes) >= max(MANY_GROUPS, np.median(sizes))
    return bool(are_many and _are_even(sizes) and not is_shared(groups))


def _are_even(sizes: np.ndarray) -> bool:
    return bool(np.quantile(sizes, 0.95) <= 3 * np.median(sizes))


def _holds_subjects(column: pd.Series) -> bool:
    """A `fish` may be the catch, and a `subject` geography."""
    if not is_name(column):
        return False
    sizes = column.value_counts().loc[lambda sizes: sizes > 0]
    if len(sizes) < MANY_GROUPS:
        return _are_even(sizes.to_numpy()) and sizes.index.astype(str).str.contains(r"\d").all()
    are_small = len(sizes) > len(column) / MANY_GROUPS
    return _is_label(column) or are_small or _are_even(sizes.to_numpy())


def _is_label(column: pd.Series) -> bool:
    return is_categorical(column) or bool(_LABELS & {*name_words(column.name)})


def _names_subject(name: str) -> bool:
    """`patient`, `StudyPatientID` and `id` do, but `patient_age` and `store_id` do not."""
    words = name_words(name)
    own = [word for word in words if word not in _LABELS] or words[:1]
    is_only_a_name = len(own) == 1 or words[-1] in _LABELS
    return is_only_a_name and own[-1] in _SUBJECTS and not _SHARED & {*own}
