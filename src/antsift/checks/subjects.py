"""Telling a subject, whom new rows will not share, from a place or a category, which they will.

No test of the rows alone can: a postcode's houses are as alike as a patient's visits. So the
column's name decides between readings that the data allow.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd

from antsift.checks.groups import FEWEST_GROUPS, MANY_GROUPS, group_codes, is_name
from antsift.checks.quick_model import Suspicion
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
        if name not in people and not (_names_subject(name) and is_name(frame[name])):
            continue
        codes = group_codes(frame[name])
        sizes = np.unique(codes[originals], return_counts=True)[1]
        enough = frame[name].nunique() >= (FEWEST_GROUPS if name in people else MANY_GROUPS)
        if enough and len(sizes) <= (1 - _LEAST_REPEATS) * len(originals):
            found.append(Suspicion([name], codes, gain=0.0, is_clear=True))
    return max(found, key=lambda each: each.values.max(), default=None)


def is_shared(groups: Suspicion) -> bool:
    """Tell whether the groups are places or categories."""
    return _is_single(groups) and bool(_SHARED & {*name_words(groups.columns[0])})


def are_subjects(groups: Suspicion) -> bool:
    """Tell whether groups that help to predict the target are subjects.

    Without a telling name they must be many, small and about equal in size, as in a study that
    measures each so many times. A category has large groups, or a few large and many rare ones.
    """
    if _is_single(groups) and _names_subject(groups.columns[0]):
        return True
    sizes = np.bincount(groups.values)
    usual = np.median(sizes)
    is_even = np.quantile(sizes, 0.95) <= 3 * usual
    return bool(len(sizes) >= max(MANY_GROUPS, usual) and is_even and not is_shared(groups))


def _is_single(groups: Suspicion) -> bool:
    return len(groups.columns) == 1


def _names_subject(name: str) -> bool:
    """`patient`, `PatientID` and `id` do, but `patient_age` and `store_id` do not."""
    words = name_words(name)
    own = [word for word in words if word not in _LABELS] or words[:1]
    return own[-1] in _SUBJECTS and not _SHARED & {*own}
