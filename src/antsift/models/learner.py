"""From a `Dataset` to a `Model`, with all tuning and calibration on its rows alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from antsift.evaluation.splits import Split
from antsift.learning.dataset import Dataset
from antsift.models import blend
from antsift.models.effort import FINAL, Effort
from antsift.models.history import Backtest
from antsift.models.instances import KernelName, fit_neighbours, fit_svm
from antsift.models.model import Model
from antsift.models.points import MOST_CONDITIONS, fit_points
from antsift.models.predictors import Encoded
from antsift.models.reasons import Background
from antsift.models.training import Fit, Training
from antsift.models.trend import Trending
from antsift.targets.links import through
from antsift.targets.threshold import Threshold

ModelName = Literal["auto", "neighbours", "svm", "linear", "forest", "boosting", "points"]
Reselected = tuple[Dataset, Split]
_INSTANCES = ("neighbours", "svm")


@dataclass(frozen=True)
class Learner:
    """A kind of model, and the metric and positive class's code that its predictions are for."""

    name: ModelName = "auto"
    metric: str = ""
    positive: int | None = None
    kernel: KernelName | None = None
    seed: int = 0
    effort: Effort = FINAL
    most_conditions: int = MOST_CONDITIONS
    threshold: Threshold | None = None

    def fit(self, data: Dataset) -> Model:
        return self.fit_each(data, candidates=False)[self.name]

    def fit_each(
        self, data: Dataset, *, candidates: bool = True, reselected: Sequence[Reselected] = ()
    ) -> dict[str, Model]:
        """Return the model under its name; for "auto", each of its candidates alone too.

        Rows flatter the columns that they chose. So `reselected` folds, each with the columns that
        its training rows chose, replace the inner folds in calibrating and blending.
        """
        training, members = self._fit_members(data)
        if reselected:
            training, members = self._recalibrated(training, members, reselected)
        name, names = self.name, [*dict.fromkeys(name for name, _ in members)]
        alone = (name,) if name != "auto" else names if candidates else ()
        mixes = {each: {blend.best_of(training, members, each): 1.0} for each in alone}
        if name == "auto":
            mixes[name] = blend.choose_shares(training, members, prefer_linear=not reselected)
        backtest = Backtest.of(data, training.coding, training.X.codes, self.seed)
        model = partial(self._model, data, training, backtest)
        if name in _INSTANCES:
            return {name: model(members[name, ""], {})}
        return {
            each: model(blend.calibrated_mix(training, members, mix), mix)
            for each, mix in mixes.items()
        }

    def out_of_fold(self, data: Dataset) -> tuple[Training, np.ndarray]:
        """Return the inner folds, and the uncalibrated outputs for the rows that they validate."""
        training, members = self._fit_members(data)
        if self.name != "auto":
            return training, members[blend.best_of(training, members, self.name)].out_of_fold
        shares = blend.choose_shares(training, members, prefer_linear=False)
        return training, np.sum([members[m].out_of_fold * shares[m] for m in shares], axis=0)

    def _fit_members(self, data: Dataset) -> tuple[Training, dict[blend.Member, Fit]]:
        effort, name = self.effort, self.name
        if name == "forest":
            effort = replace(effort, trees=max(effort.trees, FINAL.trees // 2))
        training = Training.of(data.with_formulas(), self.seed, effort, effects=name != "points")
        if name in (*_INSTANCES, "points"):
            return training, {(name, ""): self._fit_outside_blend(training)}
        names = blend.CANDIDATES if effort.trees else blend.QUICK_CANDIDATES
        return training, blend.fit_members(training, names if name == "auto" else (name,))

    def _recalibrated(
        self, training: Training, members: dict[blend.Member, Fit], folds: Sequence[Reselected]
    ) -> tuple[Training, dict[blend.Member, Fit]]:
        """Return the members with their outputs on the folds, corrected as those call for."""
        learner = replace(self, effort=replace(self.effort, folds=2))
        outputs: dict[blend.Member, list[np.ndarray]] = {member: [] for member in members}
        for data, (train, test) in folds:
            inner, fits = learner._fit_members(data.take(train))
            X = Encoded(inner.coding(data.X.iloc[test]), inner.X.scaling)
            for member, found in outputs.items():
                fit = fits.get(member) or fits[blend.best_of(inner, fits, member[0])]
                found.append(fit.predictor(X))
        training = replace(training, splits=[split for _, split in folds])
        target, weights = training.validation
        fits = {m: Fit(members[m].predictor, np.concatenate(each)) for m, each in outputs.items()}
        return training, {
            member: fit.then(*target.tempering(fit.out_of_fold, weights))
            for member, fit in fits.items()
        }

    def _fit_outside_blend(self, training: Training) -> Fit:
        scale = training.target.scales()[0]
        on_scale = replace(training, target=scale.target)
        if self.name == "points":
            return blend.back(
                training, scale, fit_points(on_scale, self.most_conditions, self.positive)
            )
        if self.name == "neighbours":
            return blend.back(training, scale, fit_neighbours(on_scale))
        balanced = self.metric == "balanced_accuracy"
        return blend.back(training, scale, fit_svm(on_scale, self.kernel or "rbf", balanced))

    def _model(
        self, data: Dataset, training: Training, backtest: Backtest | None, fit: Fit, mix: dict
    ) -> Model:
        # A support vector machine has been given balanced class weights instead.
        metric = "" if (self.name, self.metric) == ("svm", "balanced_accuracy") else self.metric
        if lines := training.lines:
            restored = lines.restored(fit.out_of_fold, training.X.codes[training.validated])
            fit = Fit(Trending(fit.predictor, lines), restored)
        validation = (training.weights, training.validated, fit.out_of_fold)
        coding = training.coding
        own = coding.sources < data.X.shape[1]
        model = Model(
            names=data.X.columns.tolist(),
            target=data.target.take(slice(0)),
            target_name=data.target.name,
            coding=replace(coding, sources=coding.sources[own], parts=coding.parts[own]),
            formulas=data.usable_formulas,
            scaling=training.X.scaling,
            predictor=fit.predictor,
            decision=data.target.decision(metric, self.positive, *validation),
            threshold=self.threshold,
            members=[(*member, share) for member, share in mix.items()],
        )
        if backtest:
            outputs = through(model.decision.steps, fit.out_of_fold)
            history = backtest.beside(data, training.validated, outputs)
            model = replace(model, history=history, target_form=data.schema.form(data.target.name))
        if replace(self.effort, threads=1) != FINAL:
            return model
        known = (model.explained_outputs, model.layout, data, self.positive, self.seed)
        return replace(model, background=Background.of(*known, model.encode(data.X)))
