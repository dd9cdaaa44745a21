"""Which columns matter, how few will do, and what score to expect on new rows."""

from importlib import import_module
from typing import Any

__version__ = "0.4.0"

# Resolved on first use, so that `antsift --help` does not wait for scikit-learn and numba.
_HOMES = {
    "select": "antsift.workflows.select.workflow",
    "mine_rules": "antsift.workflows.rules.workflow",
    "load": "antsift.workflows.result",
    "load_model": "antsift.workflows.result",
    "Result": "antsift.workflows.result",
    "AntSiftClassifier": "antsift.workflows.estimators",
    "AntSiftRegressor": "antsift.workflows.estimators",
    "FeatureConstructor": "antsift.workflows.feature_constructor",
    "AntColonySelector": "antsift.selection",
    "SubsetVotingClassifier": "antsift.selection",
    "prefix_scores": "antsift.evaluation.prefixes",
    "FrequencyDisplay": "antsift.reports.displays",
    "SweepDisplay": "antsift.reports.displays",
    "ImportanceDisplay": "antsift.reports.displays",
    "EffectDisplay": "antsift.reports.displays",
    "drop_column_importance": "antsift.inspection",
    "column_effects": "antsift.inspection",
    "find_stand_ins": "antsift.inspection",
    "single_column_scores": "antsift.inspection",
    "relevance_q_values": "antsift.inspection",
    "MeparClassifier": "antsift.rules",
    "EnsembleSelfTrainingClassifier": "antsift.semi_supervised",
    "CoTrainingActiveLearner": "antsift.active_learning",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'antsift' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *_HOMES])
