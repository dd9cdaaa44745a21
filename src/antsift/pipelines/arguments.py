"""The studies' classifiers and colonies, built in or the user's own, as arguments of nodes."""

from collections.abc import Iterable
from functools import partial
from typing import Any, Literal

import numpy as np
from pydantic import Field
from sklearn.base import clone, is_classifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from antsift._utils.parameters import ParameterModel, validate
from antsift.errors import InputError, suggest
from antsift.evaluation.linear_svm import LinearSVM
from antsift.evaluation.splits import Split, holdout_splits
from antsift.pipelines.wiring import Built
from antsift.runtime.definitions import import_class, instantiate
from antsift.runtime.parameters import SharedParameters
from antsift.selection import CosineColony, GuidedColony, Strategy
from antsift.selection.searches import NSGA2, SEARCHES, GeneticSearch, GreyWolfSearch, SwarmSearch

Feedback = Literal["auto", "trees", "linear", "neighbours"]
COLONIES = ("cosine", "guided", *SEARCHES)
# Each one's class, and the parameter behind each of its arguments.
_CLASSIFIERS: dict[str, tuple[type, dict[str, str]]] = {
    "knn": (KNeighborsClassifier, {"n_neighbors": "params:{}.neighbours"}),
    "svm": (LinearSVM, {"C": "params:{}.svm_c"}),
    "rbf_svm": (SVC, {"C": "params:{}.svm_c"}),
    "tree": (DecisionTreeClassifier, {"random_state": "params:seed"}),
    "forest": (RandomForestClassifier, {"random_state": "params:seed"}),
    "naive_bayes": (GaussianNB, {}),
}


class StudyParameters(ParameterModel):
    """What the studies share: the strategies, the classifiers' constants and the random splits."""

    cosine: CosineColony = CosineColony()
    guided: GuidedColony = GuidedColony()
    genetic: GeneticSearch = GeneticSearch()
    swarm: SwarmSearch = SwarmSearch()
    grey_wolf: GreyWolfSearch = GreyWolfSearch()
    nsga2: NSGA2 = NSGA2()
    neighbours: int = Field(default=5, ge=1)
    svm_c: float = Field(default=1.0, gt=0)
    holdouts: int = Field(default=5, ge=2)
    test_share: float = Field(default=1 / 3, ge=0.05, le=0.9)

    def holdout_splits(self, y: np.ndarray, seed: int) -> list[Split]:
        return holdout_splits(y, self.holdouts, self.test_share, seed)


def check_name(name: str, built_in: Iterable[str], own: dict[str, Any], group: str) -> None:
    """Refuse a name that is not either built in or defined under the parameter `group`."""
    built_in = list(built_in)
    # A conf from before the rival searches may give one of their names to its own class.
    if name in built_in and name in own and name not in SEARCHES:
        raise InputError(f"{group}.{name} has the name of a built-in one. Rename it.")
    if name not in built_in and name not in own:
        raise InputError(
            f"Name one that is built in or defined under `{group}`, not {name!r}. "
            f"{suggest(name, [*built_in, *own])}"
        )


def classifiers_argument(key: str, names: Iterable[str], shared: SharedParameters) -> Built:
    """Return the argument that is a dict of the unfitted classifiers that parameter `key` names."""
    made = {}
    for name in names:
        check_name(name, _CLASSIFIERS, shared.estimators, "estimators")
        if name in _CLASSIFIERS:
            kind, inputs = _CLASSIFIERS[name]
            section = key.partition(".")[0]
            made[name] = Built(kind, {arg: entry.format(section) for arg, entry in inputs.items()})
        else:
            _own_classifier(shared.estimators[name], shared.seed)
            inputs = {"definition": f"params:estimators.{name}", "seed": "params:seed"}
            made[name] = Built(_own_classifier, inputs)
    return Built(_named, {"names": f"params:{key}", "made": made})


def _named(names: list[str] | str, made: dict[str, Any]) -> dict[str, Any]:
    return {name: made[name] for name in ([names] if isinstance(names, str) else names)}


def _own_classifier(definition: dict[str, Any], seed: int) -> Any:
    is_estimator = hasattr(import_class(definition["class"]), "__sklearn_tags__")
    if not is_estimator or not is_classifier(classifier := instantiate(definition)):
        raise InputError(f"{definition['class']} is not a scikit-learn classifier. Name one.")
    unseeded = [
        name
        for name, value in classifier.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    return clone(classifier).set_params(**dict.fromkeys(unseeded, seed))


def colony_argument(
    section: str, name: str, parameters: StudyParameters, shared: SharedParameters
) -> tuple[Strategy, Any]:
    """Return the colony that has a name in a pipeline's `section`, and the argument for it."""
    check_name(name, COLONIES, shared.colonies, "colonies")
    if name not in shared.colonies:
        return getattr(parameters, name), f"params:{section}.{name}"
    argument = Built(partial(_own_colony, name), {"definition": f"params:colonies.{name}"})
    return _own_colony(name, shared.colonies[name]), argument


def _own_colony(name: str, definition: dict[str, Any]) -> Strategy:
    kind = import_class(definition["class"])
    if not issubclass(kind, Strategy):
        raise InputError(f"{definition['class']} is no subclass of antsift.selection.Strategy.")
    if missing := sorted(kind.__abstractmethods__):
        raise InputError(f"{definition['class']} lacks {' and '.join(missing)}. Write it.")
    colony = validate(kind, instantiate(definition["params"]), f"colonies.{name}.params")
    count = definition.get("count", colony.count)
    return validate(kind, dict(colony) | {"count": count}, f"colonies.{name}")


def own_estimators(names: Iterable[str], shared: SharedParameters) -> dict[str, str]:
    """Return the argument that is the definition of each of the user's own classifiers."""
    return {name: f"params:estimators.{name}" for name in names if name in shared.estimators}
