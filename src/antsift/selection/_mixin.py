"""What every selector shares once it has chosen its columns."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn import get_config
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from antsift._utils import frames
from antsift.learning.validation import column_names, match_columns


class ColumnSelectorMixin(SelectorMixin):
    """Transform by `support_`, keeping a frame's library, names and types.

    `fit` must pass `X` through `antsift.learning.validation.check_X` and set `support_`.
    """

    support_: np.ndarray

    def transform(self, X: Any) -> Any:
        """Return the kept columns, untouched.

        Parameters
        ----------
        X : array-like, sparse matrix or frame of shape (n_samples, n_features)
            The columns of a pandas, polars or Arrow frame are matched by name.

        Returns
        -------
        X_kept : of shape (n_samples, n_kept)
            A frame gives a frame of the same library, unless `set_output` names another.
        """
        check_is_fitted(self)
        if not frames.is_frame(X):
            return super().transform(X)
        kept = frames.take(match_columns(self, X), columns=self.support_)
        if self._output_library() == "pandas" and not isinstance(kept, pd.DataFrame):
            # scikit-learn would convert through one array, and lose the columns' types.
            return frames.to_pandas(kept)
        return kept

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the names of the kept columns.

        Parameters
        ----------
        input_features : array-like of str, optional
            The names of all columns; by default those seen in `fit`.

        Returns
        -------
        names : ndarray of str of shape (n_kept,)
        """
        check_is_fitted(self)
        if input_features is None:
            input_features = [str(name) for name in column_names(self)]
        return super().get_feature_names_out(input_features)

    def _output_library(self) -> str:
        configured = getattr(self, "_sklearn_output_config", {}).get("transform")
        return configured or get_config()["transform_output"]

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "support_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
