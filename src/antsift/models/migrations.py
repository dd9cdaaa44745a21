"""Models of older formats, brought to today's shape as they are loaded."""

import hashlib
import json
import re
import zipfile
from io import BytesIO

import numpy as np
import pandas as pd

from antsift._utils.unicode import folded
from antsift.storage.records import Fields, Files

_UNIX, _WINDOWS = 3, 0


def upgrade_model(fields: Fields, arrays: dict[str, np.ndarray], version: int) -> None:
    """Change the fields and arrays of a model file of that `version` to what today's would hold."""
    if version < 4:
        for words in fields.get("coding", {}).get("words", {}).values():
            _fold_terms(words, arrays)


def has_format_3_identifier(fields: Fields, files: Files) -> bool:
    """Tell whether the identifier is the hash of a zip file of these parts, as it was then."""
    blank = fields | {"format_version": 3, "identifier": ""}
    members = {"record.json": json.dumps(blank).encode()} | files
    return any(_zip_hash(members, system) == fields["identifier"] for system in (_UNIX, _WINDOWS))


def _zip_hash(members: Files, system: int) -> str:
    with zipfile.ZipFile(packed := BytesIO(), "w") as archive:
        for name, data in members.items():
            info = zipfile.ZipInfo(name)
            info.create_system = system
            archive.writestr(info, data)
    return hashlib.sha256(packed.getbuffer()).hexdigest()[:16]


def _fold_terms(words: Fields, arrays: dict[str, np.ndarray]) -> None:
    """Format 3 had terms in lower case, and composed or not as the version of pyarrow had it.

    Terms that are now one share their texts, and take the mean of their weights.
    """
    # Where letters were decomposed, the mark on a voiced kana became a word of its own.
    terms = [folded(re.sub(" (?=[\u3099\u309a])", "", term)) for term in words["terms"]]
    places, distinct = pd.factorize(np.array(terms, dtype=object))
    words["terms"] = distinct.tolist()
    if len(distinct) == len(terms):
        return
    idf, weights = arrays[words["idf"]], arrays[words["weights"]]
    if not (idf.shape == weights.shape[:-1] == places.shape and weights.dtype == float):
        raise ValueError("These arrays are not those of the terms.")
    shares = np.exp(1 - idf)
    totals = np.bincount(places, shares)
    merged = np.zeros((len(distinct), weights.shape[1]))
    np.add.at(merged, places, weights * (shares / totals[places])[:, None])
    arrays[words["idf"]], arrays[words["weights"]] = 1 - np.log(totals), merged
