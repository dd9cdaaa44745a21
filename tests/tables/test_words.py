import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import antsift
from antsift.learning.dataset import Dataset
from antsift.tables.words import spaced_words
from antsift.targets import Classes

CASES = Path(__file__).parents[1] / "fixtures" / "cases"
QUICK = {"workers": 1, "folds": 2, "progress": False}


@pytest.mark.parametrize(
    ("capitals", "small"),
    [
        ("SICAK İYİ SİPARİŞ", "sıcak iyi sipariş"),
        ("I LIKE IT", "i like it"),
        ("STRASSE GRÖẞE", "straße größe"),
        ("ΚΑΛΌΣ", "καλός"),
        ("がっこう 한국", "がっこう 한국"),
    ],
)
def test_neither_case_nor_unicode_form_matters(capitals, small):
    forms = [unicodedata.normalize(f, text) for f in ("NFC", "NFD") for text in (capitals, small)]
    (words,) = set(spaced_words(forms))
    assert unicodedata.is_normalized("NFC", words)


def test_english_and_accents_stay_as_they_are():
    assert spaced_words(["It is I", "Schön, schon", None]) == ["it is i", "schön schon", ""]


@pytest.mark.parametrize("role", ["groups", "series"])
def test_a_word_needs_five_groups(role):
    table = pd.read_csv(CASES / "private" / "case_notes.csv")
    patients = table["patient"].factorize()[0]
    table["note"] += np.where(patients < 4, " four", "") + np.where(patients < 5, " five", "")
    related = {"groups": patients} if role == "groups" else {"series": "patient"}
    data = Dataset(table[["note", "patient"]], Classes.of(table["addict"]), **related)
    terms = data.with_columns([0]).take(np.arange(200)).learn_words("note")[0].terms
    assert {"five", "sleep"} <= {*terms}
    assert not [term for term in terms if "zq" in term or "four" in term]


@pytest.mark.slow
def test_no_surname_is_exported_or_shown(tmp_path):
    notes = CASES / "private" / "case_notes.csv"
    result = antsift.select(notes, "addict", group="patient", keep="note", **QUICK)
    result.model.save(tmp_path / "m.antsift")
    terms = result.model.coding.words[result.model.names.index("note")].terms
    assert "sleep" in terms
    surnames = pd.read_csv(notes)["note"].str.split().str[1].str.lower().unique()
    shown = f"{terms}{result.to_dict()}{result.to_html()}{(tmp_path / 'm.antsift').read_bytes()}"
    assert not [name for name in surnames if name in shown.lower()]


@pytest.mark.slow
def test_turkish_capitals_predict_as_small_letters_do():
    result = antsift.select(CASES / "misread" / "turkish_text.csv", "memnun", **QUICK)
    new = pd.read_csv(CASES / "misread" / "turkish_text_new_upper.csv")
    assert result.predict(new)["prediction"].equals(new["memnun"])
