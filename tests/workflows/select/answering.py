"""The pipeline's steps in a row, without Kedro, and tables to try them on."""

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from antsift.results.options import SelectOptions
from antsift.tables.table import Table
from antsift.workflows.select.conclusions import draw_conclusions
from antsift.workflows.select.final import fit_final
from antsift.workflows.select.folds import fit_fold
from antsift.workflows.select.planning import plan_selection
from antsift.workflows.select.selection import select_in_folds


def table_of(frame, target="y"):
    return Table("t", frame.drop(columns=target), frame[target])


# As in a run. Boosting's own threads would fight the other test workers for the cores.
@threadpool_limits.wrap(limits=1)
def steps_for(frame, target="y", seed=0, **options):
    """Return the plan, the choices and the folds."""
    plan = plan_selection(table_of(frame, target), SelectOptions(**options), seed)
    choices = select_in_folds(plan)
    return plan, choices, [fit_fold(plan, choices, fold) for fold in range(len(plan.splits))]


@threadpool_limits.wrap(limits=1)
def answer_for(frame, target="y", seed=0, **options):
    return concluded(steps_for(frame, target, seed, **options))


def concluded(steps):
    return draw_conclusions(*steps, fit_final(*steps))


def noise(rows=120, columns=6, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")
    return frame.assign(y=rng.choice(["no", "yes"], rows))


def planted(rows=150, columns=6, seed=0, quantity=False):
    """x0 and x1 decide the target."""
    frame = noise(rows, columns, seed)
    amount = frame["x0"] + frame["x1"] + np.random.default_rng(seed + 1).normal(0, 0.2, rows)
    return frame.assign(y=100 * amount if quantity else np.where(amount > 0, "yes", "no"))
