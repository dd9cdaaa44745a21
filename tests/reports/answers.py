"""A few answers of different kinds, each worked out once for all the tests that read it."""

from functools import cache

import numpy as np
import pandas as pd

from tests.workflows.select.answering import answer_for, noise

AWKWARD = ["<script>alert(1)</script>", 'a "b" & $c$', "年齢 " + "long" * 20]


def customers(rows=600):
    rng = np.random.default_rng(0)
    frame = noise(rows, 2).assign(contract=rng.choice(["monthly", "yearly", "two years"], rows))
    risk = 3 * (frame["contract"] == "monthly") + frame["x0"] - 4
    return frame.assign(y=np.where(risk + rng.logistic(size=rows) > 0, "left", "stayed"))


def houses(rows=300):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"area": rng.uniform(40, 200, rows), "age": rng.uniform(0, 90, rows)})
    frame["size class"] = pd.qcut(frame["area"], 12, labels=list("kcahlebjfidg")).astype(str)
    frame["rooms"] = (frame["area"] / 25 + rng.normal(0, 1.3, rows)).round()
    frame["door"] = np.where(np.arange(rows) % 10, rng.normal(size=rows), np.nan)
    frame["agent"] = rng.choice(["Ay", "Bo"], rows)
    price = 2_000 * frame["area"] - 1_500 * frame["age"] + rng.normal(2e5, 2e4, rows)
    return frame.assign(y=price)


def species(rows=75):
    frame = noise(rows, 3).set_axis([*AWKWARD, "y"], axis=1)
    score = frame[AWKWARD[0]] + frame[AWKWARD[2]]
    frame.loc[::9, AWKWARD[0]] = np.nan
    frame[AWKWARD[1]] = np.where(frame[AWKWARD[1]] > 0, *AWKWARD[::2])
    return frame.assign(y=pd.qcut(score, 3, labels=AWKWARD).astype(str))


_QUESTIONS = {
    "churn": (customers, {}),
    "prices": (houses, {"keep": ["area"], "ignore": ["agent"], "max_features": 2}),
    "species": (species, {"keep": AWKWARD, "costs": {AWKWARD[0]: 3}, "metric": "log_loss"}),
}


@cache
def answer_of(name):
    make, options = _QUESTIONS[name]
    return answer_for(make(), folds=2, **options)
