"""The named models that are made of training rows: neighbours and support vector machines."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal

import numpy as np
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR

from antsift.models.predictors import Encoded, Linear, Predictor
from antsift.models.training import Fit, Training
from antsift.storage.records import Array
from antsift.targets.calibration import fit_temperature, smoothing
from antsift.targets.links import Log

KernelName = Literal["rbf", "linear", "poly", "sigmoid"]

NEIGHBOURS = 5
_CALIBRATION_ROWS = 1_500


@dataclass(frozen=True)
class Neighbours(Predictor):
    """The weighted mean of the `outputs` of the nearest `rows`."""

    rows: Array
    outputs: Array
    weights: Array

    def __call__(self, X: Encoded) -> np.ndarray:
        index = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(self.rows)), algorithm="brute")
        near = index.fit(self.rows).kneighbors(X.scaled, return_distance=False)
        votes = self.weights[near, None]
        return (votes * self.outputs[near]).sum(axis=1) / votes.sum(axis=1)


@dataclass(frozen=True)
class SupportVectors(Predictor):
    """A machine in libsvm's layout. `classes` is empty for a quantity; else each pair votes."""

    rows: Array
    coefficients: Array
    intercepts: Array
    counts: Array
    classes: Array
    n_outputs: int
    kernel: KernelName
    settings: dict[str, float]

    def __call__(self, X: Encoded) -> np.ndarray:
        alike = np.zeros((len(X.scaled), 0))
        if len(self.rows):
            alike = pairwise_kernels(X.scaled, self.rows, self.kernel, **self.settings)
        if not len(self.classes):
            return alike @ self.coefficients.T + self.intercepts
        blocks = np.split(np.arange(len(self.rows)), self.counts.cumsum()[:-1])
        parts = [alike[:, block] @ self.coefficients[:, block].T for block in blocks]
        votes, margins = np.zeros((2, len(alike), self.n_outputs))
        pairs = combinations(range(len(blocks)), 2)
        for (first, second), intercept in zip(pairs, self.intercepts, strict=True):
            margin = parts[first][:, second - 1] + parts[second][:, first] + intercept
            for place, own in ((first, margin), (second, -margin)):
                votes[:, self.classes[place]] += own > 0
                margins[:, self.classes[place]] += own
        # Among more than two classes, margins only break ties.
        return -margins if len(blocks) == 2 else votes + margins / (3 * (np.abs(margins) + 1))


def fit_neighbours(training: Training) -> Fit:
    """Keep the rows, shuffled: among equally near ones a sorted file would favour one class."""
    X, Y, weights = training.X.scaled, training.target.matrix, training.exposed
    fit = _fit_on_all(training, lambda rows: Neighbours(X[rows], Y[rows], weights[rows]))
    if n_classes := training.target.n_classes:
        return _as_probabilities(training, fit.then(smoothing(n_classes, NEIGHBOURS), Log()))
    return fit


def fit_svm(training: Training, kernel: KernelName, balanced: bool) -> Fit:
    """Fit a support vector machine, with classes weighted to count alike if `balanced`."""
    target, n_classes = training.target, training.target.n_classes

    def machine(rows: np.ndarray) -> Predictor:
        X, y = training.X.scaled[rows], target.values[rows]
        if not np.ptp(y):
            return Linear(np.zeros((X.shape[1], n_classes or 1)), target.matrix[rows[0]])
        estimator = svm_estimator(kernel, target.has_classes, balanced)
        if kernel == "sigmoid":  # which saturates at the usual scale
            estimator.set_params(gamma=0.25 / X.shape[1], coef0=-1.0)
        elif kernel != "linear":
            estimator.set_params(gamma=1 / (X.shape[1] * X.var() or 1.0))
        estimator.fit(X, y, training.weights[rows])
        return _machine_as_arrays(estimator, kernel, n_classes)

    fit = _fit_on_all(training, machine)
    return _as_probabilities(training, fit) if n_classes else fit


def svm_estimator(kernel: KernelName, classify: bool, balanced: bool) -> Any:
    """Return scikit-learn's machine. libsvm's linear kernel is a hundred times slower."""
    class_weight = "balanced" if balanced else None
    if kernel == "linear" and classify:
        return LinearSVC(dual=False, class_weight=class_weight)
    if kernel == "linear":
        return LinearSVR(dual=False, loss="squared_epsilon_insensitive")
    # Without an offset a cubic kernel has no linear or square terms.
    settings = {"kernel": kernel, "coef0": float(kernel == "poly")}
    return SVC(**settings, class_weight=class_weight) if classify else SVR(**settings)


def _machine_as_arrays(machine: Any, kernel: KernelName, n_classes: int) -> Predictor:
    classes = getattr(machine, "classes_", np.arange(0))
    if kernel != "linear":
        settings = {"gamma": machine.gamma} | ({} if kernel == "rbf" else {"coef0": machine.coef0})
        arrays = (machine.support_vectors_, machine.dual_coef_, machine.intercept_)
        return SupportVectors(*arrays, machine.n_support_, classes, n_classes, kernel, settings)
    lines = np.column_stack([np.atleast_2d(machine.coef_), machine.intercept_]).T
    if n_classes:
        known = np.hstack([-lines, lines]) if len(classes) == 2 else lines
        # A class that the training rows lack stays far on the wrong side.
        lines = np.zeros((len(known), n_classes))
        lines[-1], lines[:, classes] = -10.0, known
    return Linear(lines[:-1], lines[-1])


def _fit_on_all(training: Training, fit: Callable[[np.ndarray], Predictor]) -> Fit:
    """Predict by one fit on all rows. The folds' fits only calibrate it, so they are small."""
    folds = [(train[:_CALIBRATION_ROWS], rows) for train, rows in training.folds]
    outputs = np.concatenate([fit(train)(training.X.take(rows)) for train, rows in folds])
    return Fit(fit(np.random.default_rng(training.seed).permutation(len(training.target))), outputs)


def _as_probabilities(training: Training, scores: Fit) -> Fit:
    target, weights = training.validation
    steps = fit_temperature(scores.out_of_fold, target.matrix, weights, with_offsets=False)
    return scores.then(*steps, smoothing(target.n_classes, len(training.target)))
