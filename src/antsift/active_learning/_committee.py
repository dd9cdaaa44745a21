"""The two views of the features, and the models fitted on one state of the labels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from antsift._utils import frames
from antsift.learning.fitting import held_constant
from antsift.semi_supervised.labels import NO_LABEL
from antsift.semi_supervised.self_training import EnsembleSelfTrainingClassifier
from antsift.semi_supervised.voting import class_probabilities, fit_copy

Views = tuple[np.ndarray, np.ndarray]


def split_views(scores: np.ndarray) -> Views:
    """Deal the features, best first, to two views in the order A, B, B, A."""
    ranked = np.argsort(-scores, kind="stable")
    to_first = np.isin(np.arange(len(ranked)) % 4, (0, 3))
    return ranked[to_first], ranked[~to_first]


@dataclass
class Committee:
    """Models of one set of labels, each fitted when first needed.

    Each has its own seed, so the order in which they are needed changes nothing. `X` is a
    matrix of numbers, or the user's own frame.
    """

    learner: Any
    X: Any
    codes: np.ndarray
    weights: np.ndarray | None
    views: Views | None
    seed: int

    def by_view(self, X: Any) -> list[np.ndarray]:
        return [self._probabilities(model, self._view(X, view)) for view, model in self._by_view]

    def by_all_features(self, X: Any) -> np.ndarray:
        return self._probabilities(self._whole_model, X)

    def by_self_training(self, X: Any) -> np.ndarray:
        """Return the class probabilities of models that also learnt from the unlabelled rows."""
        if self.codes.max() == 0:
            return self.by_all_features(X)
        return self._self_trained.predict_proba(X)

    @cached_property
    def _by_view(self) -> list[tuple[np.ndarray, Any]]:
        return [(view, self._fit(view, role)) for role, view in enumerate(self.views or ())]

    @cached_property
    def _whole_model(self) -> Any:
        return self._fit(np.arange(self.X.shape[1]), role=2)

    @cached_property
    def _self_trained(self) -> EnsembleSelfTrainingClassifier:
        # Queried rows are no fair sample, so their class shares must not be imposed on the rest.
        model = EnsembleSelfTrainingClassifier(
            self.learner,
            balance=False,
            step=1.0,
            stop=1.0,
            missing_label=NO_LABEL,
            random_state=self.seed + 3,
        )
        return model.fit(self.X, self.codes, self.weights)

    def _fit(self, features: np.ndarray, role: int) -> Any:
        rows = np.flatnonzero(self.codes != NO_LABEL)
        rng = np.random.RandomState(self.seed + role)
        table = self._view(frames.take(self.X, rows), features)
        weights = None if self.weights is None else self.weights[rows]
        return fit_copy(self.learner, table, self.codes[rows], weights, rng)

    def _view(self, X: Any, features: np.ndarray) -> Any:
        if isinstance(X, np.ndarray):
            return X[:, features]
        return held_constant(X, np.isin(range(X.shape[1]), features), self.X)

    def _probabilities(self, model: Any, X: Any) -> np.ndarray:
        return class_probabilities(model, X, self.codes.max() + 1)
