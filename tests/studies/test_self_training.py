from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

from antsift.evaluation.ranking import FAILS, HOLDS, UNCLEAR
from antsift.semi_supervised import EnsembleSelfTrainingClassifier, PrunedTreeClassifier
from antsift.studies.self_training import protocol as study
from antsift.studies.self_training.analysis import analyse_scores

pytestmark = pytest.mark.filterwarnings("ignore:Only one class")


@pytest.fixture(scope="module")
def wine():
    return load_wine(return_X_y=True, as_frame=True)


@pytest.fixture(scope="module")
def fold(wine):
    X, y = wine[0], wine[1].to_numpy()
    return study.prepare_fold(X, y, study.repeated_two_fold(y, 1, 0)[0], 0, stratify=True)


def test_a_tenth_of_each_class_keeps_its_label_and_larger_shares_add_to_it(fold):
    few, more = fold.few_labels(0.1), fold.few_labels(0.3)
    assert np.count_nonzero(few >= 0) == 9
    assert np.abs(np.bincount(few[few >= 0]) - np.bincount(fold.y) / 10).max() < 1
    np.testing.assert_array_equal(more[few >= 0], fold.y[few >= 0])


def test_changing_hidden_labels_changes_only_the_methods_that_are_shown_them(fold):
    def scores(fold):
        rows = study.score_published(fold, "pruned", [0.1, 0.3], "majority")
        return {(method, share): accuracy for method, share, accuracy in rows}

    spoilt = replace(fold, y=np.where(fold.few_labels(0.1) >= 0, fold.y, (fold.y + 1) % 3))
    before, after = scores(fold), scores(spoilt)
    changed = {key for key in before if before[key] != after[key]}
    # The distance orders are shown the labels of their own first rows.
    own_start = {(method, 0.1) for method in ("SREU", "SREUES", "SCEU", "SCEUES")}
    assert changed - own_start == {("CDT", 1.0), ("SRES", 0.3), (study.CONTROL, 0.3)}
    assert study.score_default(spoilt, 0.1) == study.score_default(fold, 0.1)


@pytest.mark.parametrize("variant", study.VOTING_TWINS)
def test_in_a_single_variant_the_last_tree_alone_labels_each_batch(variant):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(300, 5)), rng.integers(2, size=300)
    model = EnsembleSelfTrainingClassifier.published(
        variant, PrunedTreeClassifier(), random_state=0
    )
    model.fit(X, np.where(np.arange(300) < 30, y, -1))
    for number, tree in enumerate(model.estimators_[:-1], 1):
        batch = model.labeled_iter_ == number
        np.testing.assert_array_equal(model.transduction_[batch], tree.predict(X[batch]))


def test_the_study_scores_the_published_variants_at_the_papers_share(fold):
    rows = list(study.score_published(fold, "pruned", [0.05, 0.1], "majority"))
    assert {method for method, share, _ in rows if share == 0.05} == {"SRES", study.CONTROL}
    scores = {method: accuracy for method, share, accuracy in rows if share == 0.1}
    for variant in (*study.VOTING_TWINS, *study.VOTING_TWINS.values()):
        model = EnsembleSelfTrainingClassifier.published(
            variant, PrunedTreeClassifier(), random_state=fold.seed
        )
        name = variant if variant in ("SR", "SRES") else variant + study.SHARED_START
        assert fold.accuracy(model.fit(fold.X, fold.few_labels(0.1))) == scores[name]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("n_datasets", "bonus", "verdict"), [(10, 0.1, HOLDS), (10, -0.1, FAILS), (3, 0.1, UNCLEAR)]
)
def test_verdicts_follow_the_scores(fold, n_datasets, bonus, verdict):
    methods = [
        ("unpruned", *row[:2])
        for row in study.score_published(fold, "unpruned", [0.05, 0.1, 0.3], "last")
    ]
    methods += [(study.FOREST, method, 0.1) for method in (study.DEFAULT, study.CONTROL)]
    names = ["german", "wisconsin-complete", "crx", "hepatitis", *"abcdef"]
    rows = [
        (names[number], learner, method, share, 0.7 + bonus * (method == "SRES"))
        for number in range(n_datasets)
        for learner, method, share in methods
    ]
    analysis = analyse_scores(
        pd.DataFrame(rows, columns=["dataset", "learner", "method", "share", "accuracy"])
    )
    verdicts = {claim.text.split(" (")[0]: claim.verdict for claim in analysis.claims["unpruned"]}
    assert verdicts["SRES beats SR"] == verdict
    assert (
        verdicts["On most sets, SRES with 10% of the labels approaches a tree with 30%."] == verdict
    )
    assert verdicts["Accuracy rises with the labelled share."] == UNCLEAR
    close = "SRES comes very close to CDT on breast-w, credit-a, credit-g and hepatitis."
    assert verdicts[close] == verdict
    gains = analysis.gains_by_share.query("learner == 'unpruned'").set_index("share")["difference"]
    assert gains.to_dict() == pytest.approx(dict.fromkeys([0.05, 0.1, 0.3], bonus))
