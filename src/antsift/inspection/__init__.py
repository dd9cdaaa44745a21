"""What each column does for a model, and what a model's probabilities are good for."""

from antsift.inspection.decisions import DecisionCurves, decision_curves, is_skewed
from antsift.inspection.effects import Effect, EffectPoint, column_effects
from antsift.inspection.importance import drop_column_importance
from antsift.inspection.relevance import relevance_q_values
from antsift.inspection.single_column import single_column_scores
from antsift.inspection.stand_ins import find_stand_ins

__all__ = [
    "DecisionCurves",
    "Effect",
    "EffectPoint",
    "column_effects",
    "decision_curves",
    "drop_column_importance",
    "find_stand_ins",
    "is_skewed",
    "relevance_q_values",
    "single_column_scores",
]
