"""The plain encoding, extended so that imputing a value does not hide that it was missing."""

from typing import Any, Self

import numpy as np
import pandas as pd

from antsift.tables.encoding import TableEncoder


class IndicatorEncoder(TableEncoder):
    """Encode as `TableEncoder` does, then add a 0/1 column for each number that may be missing.

    The added columns come last, and hold 1 where the value is present.

    Attributes
    ----------
    incomplete_ : ndarray of int
        The positions of the input columns that got one: those partly missing in `fit`.
    all_sources_ : ndarray of int
        `sources_`, followed by `incomplete_`.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the encoding, and which columns have missing values.

        Parameters
        ----------
        X : DataFrame or array of shape (n_rows, n_columns)
        y : ignored

        Returns
        -------
        self
        """
        super().fit(X)
        missing = np.asarray(pd.isna(X))
        partly = np.flatnonzero(missing.any(axis=0) & ~missing.all(axis=0))
        self.incomplete_ = np.setdiff1d(partly, self.sources_[self.indicators_])
        self.all_sources_ = np.concatenate([self.sources_, self.incomplete_])
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Encode rows.

        Parameters
        ----------
        X : DataFrame or array of shape (n_rows, n_columns)

        Returns
        -------
        ndarray of shape (n_rows, len(all_sources_))
        """
        encoded = super().transform(X)
        if not len(self.incomplete_):
            return encoded
        return np.hstack([encoded, pd.DataFrame(X, copy=False).iloc[:, self.incomplete_].notna()])
