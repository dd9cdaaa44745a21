"""What a stored result promised for new rows, and what it delivers on those with a target."""

from dataclasses import astuple, dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from antsift.checks.findings import DataChecks
from antsift.errors import InputError, suggest
from antsift.evaluation.heldout import HeldOut, Predictions
from antsift.evaluation.metrics import METRICS
from antsift.evaluation.score_text import format_score
from antsift.tables.forms import ColumnForm, StoredColumn
from antsift.tables.names import counted
from antsift.tables.parsing.labels import match_labels

_FEWEST_ROWS_FOR_INTERVAL = 20
# Probabilities may be rounded to four decimals, so a 0 may be anything below this.
_LEAST_PROBABILITY = 5e-5


@dataclass(frozen=True)
class Score:
    """A metric's value, with its 95% interval if there is one."""

    value: float
    low: float | None = None
    high: float | None = None

    def text(self, metric: str) -> str:
        """Return the value, and the interval in brackets, as that metric is written."""
        value, *ends = (format_score(metric, each) for each in astuple(self) if each is not None)
        return f"{value} ({ends[0]} to {ends[1]})" if ends else value


@dataclass(frozen=True)
class Promise:
    """The parts of `result.json` that a selection and a rule list share.

    Attributes
    ----------
    classes : list
        Empty for a quantity.
    metric_class, positive : object or None
        The class that the metric is about, and the one that a threshold is for.
    score : Score or None
        On held-out rows; None if it was not measured.
    warnings : list of str
        What changes the score to expect.
    """

    target: StoredColumn
    classes: list[Any]
    metric: str
    metric_class: Any
    positive: Any
    score: Score | None
    group: str | None
    time: str | None
    weight: str | None
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def from_result(cls, content: dict[str, Any]) -> Self:
        """Read the promise of a result.

        Parameters
        ----------
        content : dict
            What `result.json` holds, in any format.

        Returns
        -------
        Promise
        """
        if content["kind"] == "selection":
            asked, answer = content["question"], content["answer"]
            classes, metric_class = asked["classes"], asked["positive"]
            value, interval = answer["heldout"]["selected"], answer["intervals"]["selected"]
            verdict = answer["verdict"]
        else:
            asked, heldout = content, content["heldout"]
            classes, metric_class = content["rule_list"]["classes"], content.get("positive")
            value, interval = heldout["score"], heldout["interval"]
            verdict = heldout.get("verdict", "predicts" if heldout["beats_trivial"] else "weak")
        warnings = DataChecks.model_validate(content.get("checks", {})).headlines
        if verdict == "weak":
            warnings.append("On held-out rows this result did not clearly beat the trivial guess.")
        elif verdict != "predicts":
            warnings.append("On held-out rows this result did no better than chance.")
        target = StoredColumn(
            name=content["target"],
            kind="text" if classes else "number",
            categories=list(map(str, classes)),
            form=ColumnForm(**content["target_form"]) if "target_form" in content else None,
        )
        return cls(
            target,
            classes,
            asked["metric"],
            metric_class,
            content.get("positive", metric_class),
            None if value is None else Score(value, *(interval or ())),
            asked.get("group"),
            asked.get("time"),
            asked.get("weight"),
            warnings,
        )

    def threshold_class(self, named: str | None) -> Any:
        """Return the class that a threshold is for.

        Parameters
        ----------
        named : str or None
            The class as the user typed it; by default the result's positive class.

        Returns
        -------
        object
            One of `classes`.
        """
        names = self.target.categories
        if not names:
            raise InputError("This result predicts a quantity, which has no --threshold. Drop it.")
        if named is None and self.positive is None:
            raise InputError(f"Name the threshold's class with --positive. {suggest('', names)}")
        if named is None:
            return self.positive
        if (found := match_labels([named], names)[named]) is None:
            raise InputError(f"The target has no class {named!r}. {suggest(named, names)}")
        return self.classes[names.index(found)]

    def cut_at(self, predicted: pd.DataFrame, positive: Any, threshold: float) -> pd.DataFrame:
        """Predict a class wherever its probability reaches a threshold, and nowhere else.

        Parameters
        ----------
        predicted : DataFrame
            What `predict_stored` returned.
        positive : object
            One of `classes`.
        threshold : float

        Returns
        -------
        DataFrame
            The other rows get the likeliest of the other classes.
        """
        chances = self._probabilities(predicted)
        if chances is None:
            raise InputError("This result gives no probability for each class. Drop --threshold.")
        code = self.classes.index(positive)
        others = np.where(np.arange(len(self.classes)) == code, -1.0, chances).argmax(axis=1)
        codes = np.where(chances[:, code] >= threshold, code, others)
        cut = predicted.assign(prediction=np.array(self.classes)[codes])
        if "probability" in cut:
            cut["probability"] = chances[np.arange(len(codes)), codes]
        return cut

    def delivered(
        self,
        truth: pd.Series,
        predicted: pd.DataFrame,
        weights: pd.Series | None = None,
        metric: str | None = None,
        about: Any = None,
    ) -> Score | None:
        """Score predictions against the new rows' own target.

        Parameters
        ----------
        truth : Series
            Numbers, or the classes as text, with no missing value.
        predicted : DataFrame
            What `predict_stored` returned for those rows.
        weights : Series, optional
        metric, about : optional
            Another metric than the promised one, and the class that it is about.

        Returns
        -------
        Score or None
            None if the metric has no meaning for these rows.
        """
        metric, about = metric or self.metric, self.metric_class if about is None else about
        if self.classes:
            names = pd.Index(self.target.categories)
            # A class that the result has never seen comes last, and is always missed.
            y = names.get_indexer(truth) % (len(names) + 1)
            chances = self._probabilities(predicted)
            if chances is not None:
                chances = np.pad(chances, [(0, 0), (0, int(y.max() == len(names)))])
                chances = np.where(chances > 0, chances, _LEAST_PROBABILITY)
                chances /= chances.sum(axis=1, keepdims=True)
            guesses = Predictions(names.get_indexer(predicted["prediction"].map(str)), chances)
        else:
            y, guesses = truth.to_numpy(float), Predictions(predicted["prediction"].to_numpy())
        needs = METRICS[metric].needs
        if (needs != "values" and guesses.probabilities is None) or (
            (needs == "ranks" or metric == "r2") and np.ptp(y) == 0
        ):
            return None
        rows = np.arange(len(y))
        scorer = HeldOut(
            y,
            [(rows[:0], rows)],
            metric,
            None if about is None else self.classes.index(about),
            weights=None if weights is None else weights.to_numpy(float),
        )
        if not np.isfinite(value := scorer.score(guesses)):
            return None
        if len(y) < _FEWEST_ROWS_FOR_INTERVAL:
            return Score(value)
        found = scorer.interval(guesses)
        return Score(value, *[found.low, found.high] * bool(np.isfinite(found.low + found.high)))

    def sentence(self, delivered: Score, rows: int) -> str:
        """Put a score on new rows beside the promised one.

        Parameters
        ----------
        delivered : Score
        rows : int
            How many rows it rests on.

        Returns
        -------
        str
        """
        promised = (
            "" if self.score is None else f"; the result promised {self.score.text(self.metric)}"
        )
        return (
            f"On the {counted(rows, 'row')} with a value for {self.target.name!r}, the "
            f"{METRICS[self.metric].label} is {delivered.text(self.metric)}{promised}."
        )

    def _probabilities(self, predicted: pd.DataFrame) -> np.ndarray | None:
        names = [f"probability_{label}" for label in self.classes]
        return predicted[names].to_numpy(float) if set(names) <= set(predicted) else None
