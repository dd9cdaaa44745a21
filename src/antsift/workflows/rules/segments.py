"""How each rule of the delivered list fares on rows that had no part in finding it."""

import numpy as np

from antsift.checks.plan import Plan
from antsift.evaluation.intervals import Estimate, effective_rows, share_interval
from antsift.learning.heldout import HeldOut, Predictions
from antsift.results.rules import RuleTest
from antsift.results.scores import Score
from antsift.rules import RuleList


def retest_rules(
    rules: RuleList, plan: Plan, heldout: HeldOut, predicted: Predictions, positive: int | None
) -> list[RuleTest]:
    """Test each rule, and last the default: on its own class, or a segment on the `positive` one.

    The delivered list saw every row, so the folds' own lists stand for it. A fold found a rule
    again if its segments that lie mostly within the rule hold most of the rule's test rows. The
    figures are of all those segments' test rows, inside the rule or not.
    """
    assert predicted.probabilities is not None
    labels, places = plan.data.target.labels, rules.apply(plan.data.X)[heldout.rows]
    folds = np.repeat(range(len(heldout.splits)), [len(test) for _, test in heldout.splits])
    # Rows to which one list gives the same probabilities are one of its segments.
    keys = np.column_stack([folds, predicted.probabilities.round(12)])
    segments = np.unique(keys, axis=0, return_inverse=True)[1]
    tests = []
    for place, rule in enumerate([*rules, rules.default]):
        inside = places == place
        alike = (np.bincount(segments, inside) > np.bincount(segments) / 2)[segments]
        is_found = np.bincount(folds, inside & alike) > np.bincount(folds, inside) / 2
        label = labels[positive] if rules.segments and positive is not None else rule.label
        hits = heldout.truth == labels.index(label)
        test = RuleTest(
            label=label,
            folds=int(is_found.sum()),
            share=_share(heldout, hits, alike & is_found[folds]),
            overall=np.average(hits, weights=heldout.row_weights),
        )
        tests.append(test)
    return tests


def _share(heldout: HeldOut, hits: np.ndarray, rows: np.ndarray) -> Score | None:
    if not rows.any():
        return None
    weights = heldout.row_weights[rows]
    share = float(np.average(hits[rows], weights=weights))
    # Copies, and the rows of one group, are not that many separate trials.
    units = heldout.rows if heldout.units is None else heldout.units[heldout.rows]
    trials = effective_rows(np.bincount(np.unique(units[rows], return_inverse=True)[1], weights))
    wilson = share_interval(Estimate(share, share, share, 1.0), np.r_[share], np.r_[trials])
    return Score(share, wilson.low, wilson.high)
