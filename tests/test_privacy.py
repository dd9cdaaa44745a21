"""A marker is planted wherever a person's data could leak, and every output is searched for it."""

import io
import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from antsift.commands.main import main

pytestmark = pytest.mark.slow

PATIENTS, VISITS = 60, 6
# Text that must not leak has "zq" and then its kind. Numbers have these digits.
MARKER = re.compile(rb"zq(?:mail|kin|street|rare|lone|unused|ignored|note)|555-01|7654321", re.I)


def visits():
    """Whatever is private tells the outcome, so that a model would gain by keeping it."""
    rng, rows = np.random.default_rng(0), PATIENTS * VISITS
    patient = rng.permutation(np.repeat(np.arange(PATIENTS), VISITS))
    letters = np.array([a + b for a in "abcdefgh" for b in "abcdefgh"], dtype=object)[patient]
    dose, ward = rng.normal(size=rows).round(2), rng.choice(["east", "west", "north"], rows)
    risk = dose + 2 * (ward == "east") + rng.normal(size=PATIENTS)[patient] - 0.7
    ward = ward.astype(object)
    ward[patient == 0], ward[np.flatnonzero(patient > 0)[:4]] = "Zqlone", "Zqrare"
    ward[np.flatnonzero(ward == "Zqrare")[0]] = "ZQRARE "
    risk[~np.isin(ward, ["east", "west", "north"])] = 8
    words = rng.choice(["cough", "sleep", "rest", "tired", "walk", "diet", "review"], (rows, 4))
    hint = np.where(risk + rng.normal(size=rows) > 0, " worse ", " better ")
    table = pd.DataFrame(
        {
            "email": "zqmail" + letters + "@example.org",
            "contact": [f"(212) 555-01{each:02}" for each in patient],
            "next_of_kin": "Ann Zqkin" + letters,
            "home": [f"{each + 1} Zqstreet Road, Leeds" for each in patient],
            "note": "seen Zqnote" + letters + hint + [" ".join(each) for each in words],
            "dose": dose,
            "ward": ward,
            "colour": rng.choice(["Zqunused red", "Zqunused blue"], rows),
            "savings": rng.choice([17654321, 27654321, 37654321], rows),
            "religion": np.where(risk > 0, "Zqignored a", "Zqignored b"),
            # In some rows only, so that a mean of several does not end in the marker.
            "risk": risk.round(1) + 0.07654321 * (np.arange(rows) % 3 == 0),
            "ill": np.where(risk > 0, "yes", "no"),
        }
    )
    # Another spelling of a value must not bring it into a note on how the table was read.
    for name in ("email", "next_of_kin", "colour", "religion"):
        table.loc[7, name] = table.loc[7, name].upper()
    return table


def contents(name, data):
    """Yield a file's bytes, and what they hold if they are packed."""
    yield name, data
    if zipfile.is_zipfile(io.BytesIO(data)):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in archive.namelist():
                yield from contents(f"{name}/{member}", archive.read(member))
    elif data.startswith(b"PAR1"):
        yield name, pd.read_parquet(io.BytesIO(data)).to_csv().encode()
    elif data.startswith(b"\x93NUMPY"):
        yield name, str(np.load(io.BytesIO(data)).ravel().astype(str).tolist()).encode()


def printed(*arguments):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output.encode()


@pytest.mark.parametrize(
    ("command", "target", "without", "exports"),
    [
        ("select --max-features 2 --keep ward", "ill", "risk note", "antsift onnx"),
        ("select --max-features 2 --keep note --group email", "ill", "risk", "antsift"),
        ("select --max-features 2 --model linear --by ward", "risk", "ill note", "antsift onnx"),
        ("select --max-features 2 --model points", "ill", "risk note", "antsift onnx sql"),
        ("select --max-features 3 --group email --time visit", "risk", "ill note", "antsift onnx"),
        ("rules --max-conditions 4 --group email", "ill", "risk", "antsift sql"),
    ],
)
def test_no_output_holds_a_marker(tmp_path, monkeypatch, command, target, without, exports):
    monkeypatch.chdir(tmp_path)
    table = visits().drop(columns=without.split())
    if "--by" in command:  # which shows any value of five rows
        table["ward"] = table["ward"].replace("Zqlone", "east")
    if "--time" in command:  # a panel, in which each patient is a series
        table["visit"] = table.groupby(table["email"].str.lower()).cumcount()
    table.to_csv("visits.csv", index=False)
    name, *options = command.split()
    options += ["--target", target, "--ignore", "religion", "--folds", "2", "--workers", "1"]
    outputs = [("terminal", printed(name, "visits.csv", *options, "--out", "out"))]
    outputs.append(("json", printed(name, "visits.csv", *options, "--out", "out", "--json")))
    for suffix in exports.split():
        outputs.append((suffix, printed("export", "out", "--out", f"model.{suffix}")))
    for path in Path().rglob("*"):
        if path.is_file() and path.stem not in ("visits", "reduced"):
            outputs += contents(str(path), path.read_bytes())

    assert {"result.json", "report.html"} <= {Path(name).name for name, _ in outputs}
    leaks = {(name, found) for name, data in outputs for found in MARKER.findall(data)}
    assert sorted(leaks) == []
