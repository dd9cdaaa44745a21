"""A verdict on each claim of the thesis and of UFSACO's paper, and on the controls' questions.

A claim is put down to a source only as the source makes it; any other question is a control.
"""

from collections.abc import Iterator
from itertools import chain, product

import pandas as pd

from antsift.studies.comparison.rivals import LABELS, THESIS_RIVALS
from antsift.studies.replication import figure_claims, gain_claims, setting_claims
from antsift.studies.replication.controls import Controls, run_controls
from antsift.studies.replication.experiments import Measurements
from antsift.studies.replication.gains import gain
from antsift.studies.replication.verdicts import CLASSIFIER_LABELS, Judged, claim, not_run


def judge(measured: Measurements, cells: pd.DataFrame) -> list[Judged]:
    """Return each claim's `id`, `source`, `claim`, `verdict` and sentences of `evidence`.

    The source is "thesis", "ufsaco" or "control". Claims about published figures are left out
    if none of the thesis's data sets was run.
    """
    controls = run_controls(measured)
    claims = [*_selection(controls), *_classifiers(controls), *_rivals(controls)]
    claims += chain(
        *zip(*(_controls(controls, *c) for c in CLASSIFIER_LABELS.items()), strict=True)
    )
    if not measured.published_sets:
        return claims
    ran, svm = cells[cells["seeds"] > 0], controls.fixed_sizes.loc["svm"]["single_list"]
    return [
        *figure_claims.thesis_tables(ran),
        figure_claims.spambase(ran, controls),
        *gain_claims.over_rivals(svm, measured.published_sets),
        *gain_claims.from_selection(measured.sweeps, measured.published_sets),
        *claims,
        *setting_claims.tuning(measured.factorial),
        *setting_claims.iterations(measured.iterations),
        *figure_claims.ufsaco_paper(ran, controls),
    ]


def _selection(controls: Controls) -> Iterator[Judged]:
    for name, label in CLASSIFIER_LABELS.items():
        scores = controls.held_out.loc[name]
        honest = gain(scores["heldout"], scores["all_features"])
        as_published = gain(scores["best"], scores["all_features"])
        yield claim(
            f"selection_helps_{name}",
            "thesis",
            f"Selection raises the accuracy of {label}.",
            honest.is_positive(),
            f"Held out, against all features: {honest.describe()}",
            f"By the best of a sweep, which cannot lose: {100 * as_published.mean:+.1f}.",
        )


def _classifiers(controls: Controls) -> Iterator[Judged]:
    # The thesis's own tables have 5-NN far ahead on Madelon.
    text = "The SVM is more accurate than 5-NN, Madelon aside."
    svm, knn = (controls.held_out.loc[name] for name in ("svm", "knn"))
    others = svm.index.get_level_values("dataset") != "madelon"
    if not others.any():
        yield claim("svm_beats_knn", "thesis", text, *not_run("wine"))
        return
    lead = gain(svm["best"][others], knn["best"])
    evidence = [
        f"Best of a sweep: {lead.describe()}",
        f"Held out: {gain(svm['heldout'][others], knn['heldout']).describe()}",
    ]
    if not others.all():
        evidence.append(f"On Madelon: {gain(svm['best'][~others], knn['best']).describe()}")
    yield claim("svm_beats_knn", "thesis", text, lead.is_positive(), *evidence)


def _rivals(controls: Controls) -> Iterator[Judged]:
    for rival, (name, label) in product(THESIS_RIVALS, CLASSIFIER_LABELS.items()):
        scores = controls.fixed_sizes.loc[name]
        lead = gain(scores["cosine"], scores[rival])
        yield claim(
            f"matches_{rival}_{name}",
            "control",
            f"At fixed sizes the colony matches or beats our {LABELS[rival]}, with {label}.",
            lead.is_no_loss(),
            lead.describe(),
        )


def _controls(controls: Controls, name: str, label: str) -> Iterator[Judged]:
    orders, fixed = controls.orders.loc[name], controls.fixed_sizes.loc[name]
    text = f"Ants drawn to similar features (η = d) serve {label} as well as η = 1/d, or better."
    lead = gain(orders["cosine"], orders["inverse"])
    evidence = [f"Best of a sweep: {lead.describe()}"]
    yield claim(f"similarity_{name}", "control", text, lead.is_no_loss(), *evidence)

    text = f"The colony's list serves {label} better than a random order."
    lead, at_size = (gain(each["cosine"], each["random"]) for each in (orders, fixed))
    evidence = [f"Best of a sweep: {lead.describe()}", f"At fixed sizes: {at_size.describe()}"]
    yield claim(f"beats_random_{name}", "control", text, lead.is_positive(), *evidence)

    text = f"The best score of a sweep is what {label} will score on new rows."
    lead = gain(controls.held_out.loc[name]["heldout"], controls.held_out.loc[name]["best"])
    evidence = [f"Held out, against the best: {lead.describe()}"]
    yield claim(f"best_is_expected_{name}", "control", text, lead.is_no_loss(), *evidence)
