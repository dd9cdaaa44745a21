import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from antsift.tables.stored_frames import frame_from_arrow, frame_to_arrow
from tests.tables.patients import patients


@pytest.mark.parametrize("mixed", [True, False])
def test_a_wide_frame_is_stored_in_few_columns_and_comes_back_whole(tmp_path, mixed):
    genes = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2500))).add_prefix("g")
    genes.iloc[3, 7] = np.nan
    frame = (pd.concat([patients(), genes], axis=1) if mixed else genes).iloc[[3, 4, 9, 20]]
    pq.write_table(frame_to_arrow(frame), tmp_path / "t.parquet")
    stored = pq.read_table(tmp_path / "t.parquet")
    assert stored.num_columns < 10
    read = frame_from_arrow(stored)
    assert read.equals(frame)
    assert read.index.equals(frame.index)
