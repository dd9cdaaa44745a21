"""AutoGluon on one core for a minute. It pins other libraries, so it has its own interpreter.

Its arguments are a folder with train.parquet and test.parquet, and AutoGluon's problem type.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from autogluon.tabular import TabularPredictor

SECONDS = 60

if __name__ == "__main__":
    folder, problem = Path(sys.argv[1]), sys.argv[2]
    train, test = (pd.read_parquet(folder / f"{name}.parquet") for name in ("train", "test"))
    metric = "mean_squared_error" if problem == "regression" else "log_loss"
    predictor = TabularPredictor("y", problem, metric, path=str(folder / "models"), verbosity=0)
    predictor.fit(train, time_limit=SECONDS, num_cpus=1, num_gpus=0)
    if problem == "regression":
        predicted = predictor.predict(test)
    else:
        classes = range(train["y"].max() + 1)
        predicted = predictor.predict_proba(test).reindex(columns=classes, fill_value=0)
    np.save(folder / "predicted.npy", predicted.to_numpy(float))
