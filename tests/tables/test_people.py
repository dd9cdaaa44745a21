import numpy as np
import pandas as pd
import pytest

from antsift.tables.screening import (
    free_text_forms,
    screen_columns,
    shared_identifiers,
    subject_columns,
)

SURNAMES = [start + end for start in ("Zor", "Kel", "Vam", "Tuk") for end in ("ak", "ins", "ova")]
NUMBERS = range(12)


def repeated(name, values, times=20):
    cells = np.random.default_rng(0).permutation(np.repeat(values, times))
    return pd.DataFrame({name: cells})


@pytest.mark.parametrize("times", [1, 20])
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("a", [f"p{n}@example.org" for n in NUMBERS]),
        ("a", [f"Al {each} <{each}@example.org>" for each in SURNAMES]),
        ("a", [f"+44 20 7946 0{n:03}" for n in NUMBERS]),
        ("a", [f"(212) 555-01{n:02}" for n in NUMBERS]),
        ("a", [f"07700 900{n:03}" for n in NUMBERS]),
        ("mobile", [f"0770090{n:04}" for n in NUMBERS]),
        ("HomePhone", [2125550100 + n**3 for n in NUMBERS]),
        ("a", [f"{n + 1} {each} Road, Leeds LS{n} 4AB" for n, each in enumerate(SURNAMES)]),
        ("a", [f"{each}straße {n + 1}" for n, each in enumerate(SURNAMES)]),
        ("home_address", [f"{each} {n + 1}, Oslo" for n, each in enumerate(SURNAMES)]),
        ("a", ["Mary Zorak", "José Kelins", "Priya Vamova", "Xq Tukak"]),
        ("a", ["ZORAK, MARY", "KELINS, JOHN", "VAMOVA, OLGA"]),
        ("a", ["Dr Zorak", "Dr. Kelins"]),
        ("surname", SURNAMES),
        ("patient_name", SURNAMES),
        ("next_of_kin", [f"Xq {each}" for each in SURNAMES]),
    ],
)
def test_personal_details_name_subjects_however_often_they_repeat(name, values, times):
    X = repeated(name, values, times)
    reasons = screen_columns(X)
    assert subject_columns(reasons) == [name]
    assert shared_identifiers(reasons) == [name] * (times > 1)
    assert free_text_forms(X, {}) == {}
    assert screen_columns(X, keep=[name]) == {}


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("city", ["Charlotte", "Austin", "Virginia Beach", "San Jose", "Eugene", "New York"]),
        ("name", ["Alfa Romeo", "Aston Martin", "Mercedes Benz", "Land Rover", "Ford"]),
        ("product_name", [f"{each} Deluxe" for each in SURNAMES]),
        ("species", ["Iris setosa", "Rosa canina", "Erica carnea", "Quercus robur", "Poa annua"]),
        ("owner", ["First Owner", "Second Owner", "Third Owner", "Test Drive Car"]),
        ("contact", ["cellular", "telephone", "unknown"]),
        ("phone", ["yes", "no"]),
        ("address", ["U", "R"]),
        ("street", ["Pave", "Grvl"]),
        ("postcode", [f"LS{n} 4AB" for n in NUMBERS]),
        ("income", ["10000-19999", "20000-29999", "100 000-200 000"]),
        ("mobile_subscriptions", [3 * 10**n for n in range(4, 10)]),
    ],
)
def test_ordinary_categories_are_not_people(name, values):
    assert screen_columns(repeated(name, values)) == {}


def test_keys_name_subjects_only_if_called_after_people():
    keys = np.random.default_rng(0).permutation(np.repeat(np.arange(40), 5))
    reasons = screen_columns(pd.DataFrame({"patient_id": keys, "store_id": keys}))
    assert shared_identifiers(reasons) == ["patient_id", "store_id"]
    assert subject_columns(reasons) == ["patient_id"]
