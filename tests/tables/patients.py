"""A small synthetic table with every kind of column, in which `dose` and `city` matter."""

import numpy as np
import pandas as pd

from antsift.tables.forms import TEXT


def patients(rows=60, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": rng.integers(20, 60, rows),
            "dose": rng.normal(5, 2, rows).round(2),
            "income": rng.uniform(500, 90_000, rows).round(2),
            "city": pd.array(rng.choice(["İzmir", "Ağrı", "Eskişehir"], rows), dtype=TEXT),
            "visit": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 300, rows), "D"),
            "smoker": rng.random(rows) < 0.4,
        }
    )
    risk = frame["dose"] + 3 * (frame["city"] == "İzmir") + rng.normal(0, 0.5, rows)
    outcome = pd.array(np.where(risk > 6, "ill", "well"), dtype=TEXT)
    return frame.assign(visit=frame["visit"].dt.as_unit("us"), outcome=outcome)
