"""A target that is the time to an event, or to the end of follow-up."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import optimize

from antsift.errors import InputError
from antsift.evaluation.censored import kaplan_meier
from antsift.findings import Finding
from antsift.storage.records import Array
from antsift.targets.base import Decision, Predicted, Scale, Target
from antsift.targets.events import as_events, event_key, event_values
from antsift.targets.links import Steps
from antsift.targets.options import Label, TargetOptions, non_negative
from antsift.targets.rates import LEAST_EVENTS, Rates, RateSurrogate


@dataclass(frozen=True, eq=False)
class Survival(Rates):
    """`values` are times, and `events` is 1 where the column `companion` had one of the `marks`.

    The output is the hazard relative to an average row's, and a prediction's probabilities are the
    risks of the event by the `horizons`. A row's exposure is the Nelson–Aalen hazard at its time,
    among these rows alone.
    """

    events: Array = field(default_factory=lambda: np.empty(0))
    horizons: tuple[float, ...] = ()
    marks: list[str] = field(default_factory=list)

    task = "survival"
    default_metric = "c_index"
    ratio = "hazard ratio"

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        times = non_negative(column, "time")
        return cls(times, str(column.name), events=np.ones(len(times)))

    @classmethod
    def of_records(cls, y: np.ndarray) -> Self:
        """Return scikit-survival's structured array: whether the event happened, and the time."""
        fields = [y[name] for name in y.dtype.names or ()]
        events = [field for field in fields if field.dtype.kind == "b"]
        times = [field for field in fields if field.dtype.kind in "iuf"]
        if y.ndim != 1 or (len(fields), len(events), len(times)) != (2, 1, 1):
            raise InputError("A structured y needs two fields: a boolean event, and a time.")
        if not (np.isfinite(times[0]) & (times[0] >= 0)).all():
            raise InputError("y has a negative or missing time. Give every row 0 or more.")
        if not events[0].any():
            raise InputError("y has no events, so there is nothing to learn. Add rows that do.")
        return cls(times[0].astype(float), events=events[0].astype(float))

    @classmethod
    def read(cls, column: pd.Series, X: pd.DataFrame, options: TargetOptions) -> Target:
        if not options.event:
            raise InputError.of("survival_needs_event")
        target = cls.of(column)
        marks = event_values(X[options.event], options.positive, target.values)
        target = replace(target, companion=options.event, marks=marks).with_rows(target.values, X)
        if (events := int(np.nansum(target.events))) < LEAST_EVENTS:
            raise InputError.of("few_events", options.event, events=events, least=LEAST_EVENTS)
        horizons = tuple(dict.fromkeys(options.horizon)) or (target._usual_horizon(),)
        target = replace(target, horizons=horizons)
        target.check_horizons()
        return target

    def _usual_horizon(self) -> float:
        """About the median time, or later if hardly any event comes by then."""
        times = self.values
        median = float(f"{np.median(times[times > 0]):.2g}")
        early_event = np.sort(times[self.events > 0])[LEAST_EVENTS // 2 - 1]
        return float(np.clip(median, early_event, times.max()))

    def findings(self, positive: Label | None, folds: int) -> list[Finding]:
        columns = [str(self.companion)]
        values = {"marks": self.marks, "events": int(self.events.sum()), "rows": len(self)}
        if self.is_reversed and positive is None:
            undo = {"positive": 1}
            return [Finding(code="reversed_event", columns=columns, values=values, undo=undo)]
        return [Finding(code="event", columns=columns, values=values, option="positive")]

    def check_tested(self) -> None:
        if self.varies:
            self.check_horizons(tested=True)

    def check_horizons(self, tested: bool = False) -> None:
        """Refuse a horizon at which these rows, which may be just the `tested`, give no score."""
        first, last = float(self.values[self.events > 0].min()), float(self.values.max())
        for horizon in self.horizons:
            if horizon <= 0 or not first <= horizon <= last:
                raise InputError.of(
                    "horizon_outside_follow_up",
                    self.name,
                    horizon=horizon,
                    first=first,
                    last=last,
                    tested=bool(tested),
                )

    @property
    def is_reversed(self) -> bool:
        """Whether 0 or "no" marks the event, as in a column called "alive"."""
        return [event_key(mark) for mark in self.marks] == ["0"]

    def with_rows(self, values: np.ndarray, X: pd.DataFrame) -> Self:
        events = as_events(X[self.companion], self.marks)
        return replace(self, values=np.asarray(values, float), events=events)

    def take(self, rows: np.ndarray | slice) -> Self:
        return replace(self, values=self.values[rows], events=self.events[rows])

    @property
    def usable(self) -> np.ndarray:
        return ~np.isnan(self.events)

    @property
    def companion_columns(self) -> dict[str, np.ndarray]:
        return {str(self.companion): np.where(self.events > 0, self.marks[0], "")}

    @property
    def varies(self) -> bool:
        return super().varies and bool(self.events.any())

    @property
    def explained_column(self) -> str | None:
        return self.risk_columns[0]

    def output_name(self, output: int) -> str:
        return "relative hazard"

    @property
    def recorded(self) -> list[np.ndarray]:
        return [self.values, self.strata]

    @property
    def event_flags(self) -> np.ndarray:
        return self.events.astype(int)

    @property
    def outcomes(self) -> np.ndarray:
        return self.events

    @cached_property
    def _risk_sets(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows from the last to the first, and how many last at least and beyond each."""
        order = np.argsort(-self.values)
        back = -self.values
        sides: Any = ("right", "left")
        at_least, beyond = (np.searchsorted(back[order], back, side) for side in sides)
        return order, at_least, beyond

    def _breslow(self, hazards: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return, at each row's time, the hazard of all at risk and the cumulative baseline."""
        order, at_least, beyond = self._risk_sets
        at_risk = hazards[order].cumsum()[at_least - 1] + 1e-300
        jumps = (self.events / at_risk)[order[::-1]]
        return at_risk, jumps.cumsum()[len(self) - 1 - beyond]

    @cached_property
    def exposure(self) -> np.ndarray:
        return self._exposure_given(np.ones(len(self)))

    def _exposure_given(self, hazards: np.ndarray) -> np.ndarray:
        # A row that left before the first event was exposed to nothing.
        return np.maximum(self._breslow(hazards)[1], 1e-9)

    @cached_property
    def surrogate(self) -> Target:
        """The martingale residuals, per unit of the `surrogate_weights`."""
        return RateSurrogate(self.residuals[:, 0] / self.surrogate_weights, self.name)

    @property
    def surrogate_weights(self) -> np.ndarray:
        """The exposure and a little more, or the earliest events would have no bound."""
        return self.exposure + self.exposure.mean() / 10

    @property
    def observed(self) -> np.ndarray:
        return np.column_stack([self.values, self.events, np.full(len(self), self.horizons[0])])

    def risks(self, weights: np.ndarray, at: Any) -> np.ndarray:
        """Return Kaplan and Meier's risk of the event by some times."""
        return 1 - kaplan_meier(self.values, self.events, weights, at)

    def baselines(self, weights: np.ndarray, positive: int | None) -> list[Predicted]:
        return [(np.ones(len(self)), np.tile(self.risks(weights, self.horizons), (len(self), 1)))]

    def losses(self, outputs: np.ndarray) -> np.ndarray:
        """Each row's part of Cox's partial likelihood, with its expected number of events."""
        hazards = outputs[:, 0].clip(0.001)
        at_risk, baseline = self._breslow(hazards)
        return hazards * baseline - self.events * np.log(hazards * self._risk_sets[1] / at_risk)

    def errors(self, outputs: np.ndarray) -> np.ndarray:
        mean = outputs[:, 0].mean(axis=1)
        exposure, events = self._exposure_given(mean)[:, None, None], self.events[:, None, None]
        return (outputs * exposure - events) / np.sqrt(exposure * mean[:, None, None])

    @cached_property
    def _ties(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The events in time order, where each time's begin, and the number of each one's time.

        The last array counts the times of events up to each row's own.
        """
        ended = np.flatnonzero(self.events)
        ended = ended[np.argsort(self.values[ended], kind="stable")]
        times, starts, places = np.unique(
            self.values[ended], return_index=True, return_inverse=True
        )
        return ended, starts, places, np.searchsorted(times, self.values, "right")

    def likelihood(self, scores: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
        """Cox's partial likelihood, with Efron's treatment of ties (JASA 72, 1977).

        Breslow's would draw every hazard ratio towards 1 where times are in whole years.
        """
        order, at_least, _ = self._risk_sets
        ended, starts, places, times_passed = self._ties

        def sum_of_tied(values: np.ndarray) -> np.ndarray:
            return np.add.reduceat(values, starts, axis=1)[:, places]

        scores = scores.clip(-60, 60)
        hazards = weights * np.exp(scores)
        is_counted = (weights[:, ended] > 0).astype(float)
        tied = np.maximum(sum_of_tied(is_counted), 1)
        mean_weights = is_counted * sum_of_tied(weights[:, ended]) / tied
        # Tied events leave one by one, each taking an equal share of their hazard.
        earlier = is_counted.cumsum(axis=1) - is_counted
        share_gone = is_counted * (earlier - earlier[:, starts[places]]) / tied
        at_risk = hazards[:, order].cumsum(axis=1)[:, at_least[ended] - 1] + 1e-300
        at_risk -= share_gone * sum_of_tied(hazards[:, ended])
        loss = (mean_weights * np.log(at_risk)).sum() - (weights * self.events * scores).sum()

        jumps = mean_weights / at_risk
        cumulative = np.add.reduceat(jumps, starts, axis=1).cumsum(axis=1)
        baseline = np.pad(cumulative, [(0, 0), (1, 0)])[:, times_passed]
        baseline[:, ended] -= sum_of_tied(share_gone * jumps)
        return float(loss), hazards * baseline - weights * self.events

    def scales(self) -> list[Scale]:
        def back(outputs: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> Steps:
            return self.take(rows).tempering(outputs, weights)

        return [Scale(self, back)]

    def _trust(self, trained_rows: int) -> float:
        return 1.0  # any rows' events add up to their exposure

    def decision(
        self,
        metric: str,
        positive: int | None,
        weights: np.ndarray,
        rows: np.ndarray,
        outputs: np.ndarray,
    ) -> Decision:
        """Find the baselines at which the mean risk is Kaplan and Meier's, among all rows.

        Breslow's estimate from the validated rows would stop where their follow-up does, and under
        forward folds they are the latest to have joined.
        """

        def excess(log_baseline: float, risk: float) -> float:
            risks = -np.expm1(-np.exp(log_baseline) * outputs[:, 0])
            return np.average(risks, weights=weights[rows]) - risk

        edge = 0.5 / len(self)
        wanted = self.risks(weights, self.horizons).clip(edge, 1 - edge)
        logs = [optimize.brentq(excess, -80, 80, (risk,)) for risk in wanted]
        return Decision(baselines=tuple(np.exp(logs).tolist()))

    def predict(self, outputs: np.ndarray, decision: Decision) -> Predicted:
        return outputs[:, 0], -np.expm1(-outputs * decision.baselines)

    @property
    def risk_columns(self) -> list[str]:
        return [f"risk_at_{horizon:.15g}" for horizon in self.horizons]

    def columns(self, values: np.ndarray, probabilities: np.ndarray | None) -> dict[str, Any]:
        assert probabilities is not None
        return {"risk": values} | dict(zip(self.risk_columns, probabilities.T, strict=True))

    def read_back(self, columns: pd.DataFrame) -> Predicted:
        return columns["risk"].to_numpy(), columns[self.risk_columns].to_numpy()
