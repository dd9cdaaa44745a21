"""An invented table with every kind of column, and results on it that the tests share."""

from functools import cache

import numpy as np
import pandas as pd

import antsift

KEPT = ["age", "income", "town", "joined", "member"]


def customers(rows=240, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "customer_id": [f"C{seed}{number:04}" for number in range(rows)],
            "age": rng.integers(18, 80, rows),
            "income": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(50, 10, rows).round(3)),
            "town": rng.choice(["Ayr", "Ely", "Rye"], rows),
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, rows), "D"),
            "member": rng.random(rows) < 0.5,
            "noise": rng.normal(size=rows).round(3),
        }
    )
    wave = np.sin(frame["age"] / 8) * (1 + frame["member"]) + frame["income"].fillna(50) / 20 - 2.5
    level = wave + (frame["town"] == "Ely") + rng.normal(0, 0.2, rows)
    return frame.assign(
        spend=np.maximum(20 * level, 0).round(2), left=np.where(level < 0, "y", "n")
    )


def options_for(target):
    return {"ignore": "spend" if target == "left" else "left", "keep": KEPT, "folds": 2}


@cache
def result_for(target):
    return antsift.select(customers(), target, progress=False, **options_for(target))
