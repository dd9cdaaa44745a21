import zipfile

import numpy as np
import pandas as pd
import pytest

from antsift.errors import InputError
from antsift.learning.dataset import Dataset
from antsift.storage.records import read_record, record_bytes, unzipped
from antsift.targets import Classes


@pytest.fixture
def stored(tmp_path):
    X = pd.DataFrame({"a": [1.5, np.nan, 3], "day": pd.date_range("2024-01-01", periods=3)})
    data = Dataset(X, Classes.of(pd.Series([True, False, True], name="ill")), np.arange(1.0, 4))
    (tmp_path / "data.zip").write_bytes(record_bytes(data))
    return data, tmp_path / "data.zip"


def test_a_record_comes_back_with_its_types(stored):
    data, path = stored
    found = read_record(Dataset, path)
    pd.testing.assert_frame_equal(found.X, data.X)
    assert isinstance(found.target, Classes)
    assert repr(found.target.labels) == "[False, True]"
    assert (found.y.tolist(), found.weights.tolist(), found.groups) == ([1, 0, 1], [1, 2, 3], None)
    assert record_bytes(found) == path.read_bytes()


def test_a_cut_or_oversized_file_is_refused(stored):
    _, path = stored
    with pytest.raises(InputError) as refusal:
        unzipped(path, most_bytes=100)
    assert refusal.value.finding.code == "record_too_large"
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError) as refusal:
        read_record(Dataset, path)
    assert refusal.value.finding.code == "record_damaged"


def test_a_pickled_array_is_never_loaded(stored):
    _, path = stored
    with zipfile.ZipFile(path, "a") as archive, archive.open("99.npy", "w") as file:
        np.save(file, np.array([{}], dtype=object))
    with pytest.raises(InputError) as refusal:
        read_record(Dataset, path)
    assert refusal.value.finding.code == "record_damaged"
