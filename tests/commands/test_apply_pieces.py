"""A file read in pieces gives what it gives when read whole."""

import numpy as np
import pandas as pd
import pytest

from antsift.learning.inputs import Inputs
from antsift.tables import pieces
from tests.commands.test_apply import QUICK, printed


def orders(rows):
    rng = np.random.default_rng(rows)
    size, shop = rng.integers(1, 60, rows), rng.choice(["01", "02", "07"], rows)
    price = rng.normal(10, 2, rows).round(2)
    late = size / 15 + price / 2 + 2 * (shop == "07") + rng.normal(0, 0.5, rows) > 7.7
    columns = {"shop": shop, "size": size, "price": price, "late": np.where(late, "yes", "no")}
    return pd.DataFrame(columns)


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pieces")
    orders(400).to_csv(table := folder / "orders.csv", index=False)
    printed("select", table, "--target", "late", "--model", "linear", "--out", folder / "r", *QUICK)
    return folder / "r"


@pytest.fixture
def new():
    frame = orders(4_100).astype({"size": "Int64"})
    frame.loc[1_024:2_047, ["size", "shop"]] = None
    frame.loc[[*range(3_069, 3_075), 4_000], "shop"] = "09"
    frame["remark"] = 'said "no",\nthen left'
    frame.loc[3_500, "remark"] = "=Zürich"
    return frame.assign(code=[f"{number:06}" for number in frame.index])


@pytest.fixture
def compare(result, monkeypatch):
    def read_whole(path, suffix, *options):
        """Assert that both ways agree, and tell whether pieces were given up."""
        whole, pieced = (path.with_name(name + suffix) for name in ("whole", "pieced"))
        command = ("apply", result, path, "--json", "--all-columns", *options, "--out")
        expected = printed(*command, whole) | {"predictions": str(pieced)}
        for name in ("LARGE_BYTES", "LARGE_CELLS", "PIECE_CELLS"):
            monkeypatch.setattr(pieces, name, 1)
        opened, original = [], Inputs.open
        monkeypatch.setattr(Inputs, "open", lambda *a, **k: opened.append(1) or original(*a, **k))
        said = printed(*command, pieced)
        assert sorted(said.pop("notes")) == sorted(expected.pop("notes"))
        assert said == expected
        if suffix == ".parquet":
            frames = map(pd.read_parquet, (pieced, whole))
            pd.testing.assert_frame_equal(*frames, check_exact=True)
        else:
            assert pieced.read_bytes() == whole.read_bytes()
        assert {*path.parent.iterdir()} == {path, whole, pieced}
        return bool(opened)

    return read_whole


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
@pytest.mark.parametrize("footer", ["Source: the order book\n", "Total,5,6,,,\n"])
def test_text_in_pieces(compare, new, tmp_path, suffix, footer):
    new["price"] = new["price"].astype(object).mask(new.index % 500 == 7, "ask")
    (path := tmp_path / "new.csv").write_text(new.to_csv(index=False) + footer, "utf-8")
    assert not compare(path, suffix, "--threshold", 0.3, "--reasons", 2)


@pytest.mark.parametrize("suffix", [".tsv", ".parquet"])
def test_parquet_in_pieces(compare, new, tmp_path, suffix):
    extra = {"paid": new["size"] > 9, "kind": new["shop"].astype("category")}
    new = new.assign(**extra, day=pd.to_datetime(new["size"].astype(float), unit="D"))
    new.to_parquet(path := tmp_path / "new.parquet", row_group_size=1_500)
    assert not compare(path, suffix)


def test_decimal_commas_and_no_target(compare, new, tmp_path):
    new.drop(columns="late").to_csv(path := tmp_path / "new.csv", sep=";", decimal=",", index=False)
    assert not compare(path, ".csv")


def test_a_warning_counts_all_rows_and_not_the_sample(compare, new, tmp_path, monkeypatch):
    monkeypatch.setattr("antsift.workflows.apply.pieces._SAMPLE_ROWS", 1_000)
    new = orders(4_100).assign(price=new["price"] * 100)
    new.to_csv(path := tmp_path / "new.csv", index=False)
    assert not compare(path, ".csv")


def test_a_late_unit_has_the_file_read_whole(compare, new, tmp_path):
    new["price"] = new["price"].astype(str) + np.where(new.index > 3_071, " kg", "")
    new.to_csv(path := tmp_path / "new.csv", index=False)
    assert compare(path, ".csv")


def test_an_unnamed_total_has_the_file_read_whole(compare, new, tmp_path):
    footer = f",{new['size'].sum()},{new['price'].sum():.2f},,,\n"
    (path := tmp_path / "new.csv").write_text(new.to_csv(index=False) + footer, "utf-8")
    assert compare(path, ".csv")
