"""One table, and the ways in which programs and people save it."""

import numpy as np
import pandas as pd
import pyreadstat

CITIES = ["Bath", "Leeds", "York"]


def members(rng, rows=80):
    frame = pd.DataFrame(
        {
            "joined": pd.Timestamp("1990-01-01")
            + pd.to_timedelta(rng.integers(0, 4000, rows), "D"),
            "amount": rng.uniform(1, 9, rows).round(3),
            "income": rng.integers(1000, 90_000, rows),
            "share": rng.uniform(0.05, 0.95, rows).round(3),
            "branch": rng.choice(["01", "02", "A4"], rows),
            "city": rng.choice(CITIES, rows),
            "smoker": rng.random(rows) < 0.5,
        }
    )
    frame.loc[rng.choice(rows, 4), "amount"] = np.nan
    good = (frame["share"] > 0.4) & (frame["smoker"] | (frame["city"] == "York"))
    return frame.assign(y=np.where(good, "good", "bad"))


def _words(frame, yes, no):
    return frame["smoker"].map({True: yes, False: no})


def _csv(frame, stem, **options):
    frame.to_csv(stem.with_suffix(".csv"), index=False, **options)
    return stem.with_suffix(".csv")


def plain(frame, stem, rng):
    return _csv(frame, stem)


def continental(frame, stem, rng):
    income = frame["income"].map("{:,}".format).str.replace(",", ".")
    return _csv(frame.assign(income=income), stem, sep=";", decimal=",", date_format="%d.%m.%Y")


def typed_by_hand(frame, stem, rng):
    changed = frame.assign(
        city=[rng.choice([city, city, city.upper(), f"{city} "]) for city in frame["city"]],
        income=frame["income"].map("${:,}".format),
        share=(frame["share"] * 100).map("{:.1f}%".format),
        smoker=_words(frame, "Yes", "No"),
    )
    return _csv(changed.rename(columns="{} ".format), stem, na_rep="?", date_format="%d-%b-%y")


def through_a_spreadsheet(frame, stem, rng):
    changed = frame.assign(branch=frame["branch"].str.lstrip("0"), smoker=frame["smoker"] * 1)
    return _csv(changed.rename(columns=str.upper), stem, encoding="utf-8-sig")


def from_r(frame, stem, rng):
    path = stem.with_suffix(".txt.gz")
    changed = frame.assign(smoker=_words(frame, "TRUE", "FALSE"))
    changed.to_csv(path, sep=" ", na_rep="NA", index_label=False)
    return path


def workbook(frame, stem, rng):
    with pd.ExcelWriter(stem.with_suffix(".xlsx"), engine="openpyxl") as book:
        frame.to_excel(book, index=False)
        for row in book.book.active.iter_rows(min_row=2):
            row[frame.columns.get_loc("share")].number_format = "0%"
    return stem.with_suffix(".xlsx")


def parquet(frame, stem, rng):
    frame.astype({"city": "category"}).to_parquet(stem.with_suffix(".parquet"))
    return stem.with_suffix(".parquet")


def spss(frame, stem, rng):
    coded = frame.assign(
        city=frame["city"].map(CITIES.index),
        smoker=frame["smoker"] * 1,
        amount=frame["amount"].fillna(99),
    )
    pyreadstat.write_sav(
        coded,
        stem.with_suffix(".sav"),
        variable_value_labels={"city": dict(enumerate(CITIES)), "smoker": {0: "no", 1: "yes"}},
        missing_ranges={"amount": [99]},
    )
    return stem.with_suffix(".sav")


SAVERS = {
    saver.__name__: saver
    for saver in (
        *(plain, continental, typed_by_hand, through_a_spreadsheet),
        *(from_r, workbook, parquet, spss),
    )
}
