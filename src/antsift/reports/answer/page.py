"""The page that answers `antsift select`."""

from collections import Counter
from typing import Any

from antsift._utils.score_text import (
    format_quantity,
    format_score,
    rounded_percent,
    rounded_quantity,
    rounded_score,
)
from antsift.evaluation.metrics import METRICS
from antsift.reports import card
from antsift.reports.answer import explanation, figures, kinds, summary, text
from antsift.reports.answer.effect_plots import effect_plot
from antsift.reports.decisions import decision_views
from antsift.reports.findings import assumed_parts, other_scores
from antsift.reports.messages.left_out import can_be_kept
from antsift.reports.metrics import meaning
from antsift.reports.options import option
from antsift.reports.page import render_page
from antsift.results.explanation import RELATED_AT, ROLES
from antsift.results.scores import ClassErrors
from antsift.results.selection import Answer

_MOST_CLASSES_IN_MATRIX = 15
_MOST_LISTED_COLUMNS = 5_000


def answer_page(answer: Answer) -> str:
    """Return the self-contained page."""
    errors, findings = answer.scores.errors, answer.findings
    return render_page(
        "answer/page.html",
        answer=answer,
        text=text,
        summary=summary,
        meaning=meaning,
        assumed=assumed_parts(answer.findings.assumed),
        other_scores=other_scores([*findings.warnings, *findings.assumed]),
        explanation=explanation,
        kinds=kinds,
        kind=kinds.KINDS[answer.question.task],
        card=card,
        figures=figures,
        effect_plot=effect_plot,
        decision_views=decision_views,
        format_score=format_score,
        quantity=format_quantity,
        rounded_score=rounded_score,
        rounded=rounded_quantity,
        rounded_percent=rounded_percent,
        model_labels=text.MODEL_LABELS,
        roles=ROLES,
        role_counts=Counter(column.role for column in answer.explanation.all_columns),
        most_listed=_MOST_LISTED_COLUMNS,
        related_at=RELATED_AT,
        higher_is_better=METRICS[answer.scores.metric].greater_is_better,
        ignored=[
            (name, reason, option("keep", name) if can_be_kept(reason) else "")
            for name, reason in answer.findings.ignored.items()
        ],
        **_class_errors(errors) if isinstance(errors, ClassErrors) else {},
    )


def _class_errors(errors: ClassErrors) -> dict[str, Any]:
    labels = [str(each["class"]) for each in errors.classes]
    confusions = [
        (count, labels[true], labels[predicted])
        for true, row in enumerate(errors.confusion)
        for predicted, count in enumerate(row)
        if count and true != predicted
    ]
    return {
        "labels": labels,
        "show_matrix": len(labels) <= _MOST_CLASSES_IN_MATRIX,
        "confusions": sorted(confusions, reverse=True)[:10],
    }
