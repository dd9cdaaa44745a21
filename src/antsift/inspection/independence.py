"""Tests of independence that hold for weighted, grouped and time-ordered rows.

Each statistic is a sum over rows. Its variance is taken both as if the rows had been shuffled and
from the sums within clusters (Liang and Zeger, Biometrika 73, 1986), and the larger p-value counts:
the first guards against rare values, the second against rows that resemble each other.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse, stats

from antsift.evaluation.intervals import effective_rows
from antsift.tables.bins import bin_sums

_MEMORIES = (1, 2, 4, 16, 64)
_FEWEST_PERIODS = 30
_TINY = 1e-300


@dataclass(frozen=True)
class Dependence:
    """How the rows depend on each other. Weights have a mean of 1, and times ascend."""

    weights: np.ndarray
    groups: np.ndarray | None
    times: np.ndarray | None

    @cached_property
    def clusterings(self) -> list[np.ndarray]:
        """Each way to number the rows so that those with different numbers are independent."""
        n_rows = len(self.weights)
        found = [np.arange(n_rows) if self.groups is None else self.groups]
        if self.times is not None:
            n_periods = max(_FEWEST_PERIODS, int(np.sqrt(n_rows)))
            found.append(np.searchsorted(self.times, self.times) * n_periods // n_rows)
        return [np.unique(each, return_inverse=True)[1] for each in found]

    def standardised(self, columns: np.ndarray) -> np.ndarray:
        """Centre, scale and multiply by root weights, so that sums of products are weighted."""
        centred = columns - np.average(columns, axis=0, weights=self.weights)
        centred *= np.sqrt(self.weights)[:, None]
        return centred / np.sqrt(np.mean(centred**2, axis=0) + _TINY)

    def whitened(self, target: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Take out of the target what its own past predicts, and filter the columns alike.

        Otherwise any two series that drift look related (Box and Jenkins's prewhitening).
        """
        if self.times is not None:
            memories = [memory for memory in _MEMORIES if memory <= max(1, len(target) / 8)]
            past = np.column_stack([_mean_of_last(target[:, None], each) for each in memories])
            slopes = np.linalg.lstsq(past[1:] - past[1:].mean(axis=0), target[1:])[0]
            target = target - past @ slopes
            columns = columns - sum(
                slope * _mean_of_last(columns, memory)
                for slope, memory in zip(slopes, memories, strict=True)
            )
        return self.standardised(target[:, None])[:, 0], self.standardised(columns)

    def correlation_p(self, a: np.ndarray, b: np.ndarray, n_fitted: int = 0) -> np.ndarray:
        """Test each column of `a` against its column of `b`, both freed of `n_fitted` others."""
        products, n_rows = a * b, len(a)
        squared = products.sum(axis=0) ** 2
        shuffled = (a**2).sum(axis=0) * (b**2).sum(axis=0) / n_rows
        evenness = self._evenness(np.arange(n_rows))
        p = _t_test(squared, shuffled / evenness, n_rows * evenness, n_fitted)
        for clusters in self.clusterings:
            sums = _members(clusters) @ products
            n_terms = len(sums) * self._evenness(clusters)
            p = np.maximum(p, _t_test(squared, (sums**2).sum(axis=0), n_terms, n_fitted))
        return p

    def _evenness(self, clusters: np.ndarray) -> float:
        """Return the share of the clusters' effective number that the weights leave."""
        weighted, plain = np.bincount(clusters, self.weights), np.bincount(clusters)
        return min(1.0, effective_rows(weighted) / effective_rows(plain))

    def trend_p(self, columns: np.ndarray, target: np.ndarray) -> np.ndarray:
        """Test each standardised column's correlation with a standardised target.

        Where rows are exchangeable, the skewness of the shuffled sum guards against rare values
        at less cost in power (Zhou and Wright, Biostatistics 16, 2015).
        """
        n_rows = len(target)
        if self.times is not None or self.clusterings[0].max() + 1 < n_rows or np.ptp(self.weights):
            return self.correlation_p(columns, target[:, None])
        z = columns.T @ target * np.sqrt(n_rows - 1) / n_rows
        skewness = np.mean(columns**2 * columns, axis=0) * np.mean(target**3) / np.sqrt(n_rows)
        # A sum of rare values moves in steps, and half of one is the continuity correction.
        step = np.abs(skewness)
        towards_tail = np.maximum(skewness * np.sign(z), 0)
        return 2 * stats.pearson3.sf(np.abs(z) - step / 2, towards_tail)

    def bins_p(self, codes: np.ndarray, n_levels: int, target: np.ndarray) -> np.ndarray:
        """Test whether a standardised target differs between the bins of each feature.

        This is the chi-square test, with the second-order correction of Rao and Scott (Annals of
        Statistics 12, 1984) for clusters.
        """
        terms = target * np.sqrt(self.weights)
        sizes = bin_sums(codes, self.weights, n_levels)
        roots = np.sqrt(np.where(sizes > 0, sizes, np.inf))
        statistic = ((bin_sums(codes, terms, n_levels) / roots) ** 2).sum(axis=1)
        freedom = np.count_nonzero(sizes, axis=1) - 1
        p = stats.chi2.sf(statistic * self._evenness(np.arange(len(codes))), np.maximum(freedom, 1))
        shares = np.sqrt(sizes / len(codes))
        centring = np.eye(n_levels) - shares[:, :, None] * shares[:, None, :]
        for clusters in self.clusterings:
            n_clusters = clusters.max() + 1
            if n_clusters == len(codes):
                squares = bin_sums(codes, terms**2, n_levels) / roots**2
                covariance = squares[:, :, None] * np.eye(n_levels)
            else:
                sums = bin_sums(codes + n_levels * clusters[:, None], terms, n_levels * n_clusters)
                sums = sums.reshape(-1, n_clusters, n_levels) / roots[:, None, :]
                covariance = sums.mT @ sums
            covariance = centring @ covariance @ centring
            mean = np.trace(covariance, axis1=1, axis2=2) + _TINY
            scale = (covariance**2).sum(axis=(1, 2)) / mean + _TINY
            p = np.fmax(p, stats.chi2.sf(statistic / scale, mean / scale))
        return np.where(freedom > 0, p, 1.0)


def _t_test(
    squared_total: np.ndarray, sum_of_squares: np.ndarray, n_terms: float, n_fitted: int
) -> np.ndarray:
    """The two-sided test that `n_terms` independent terms have a mean of zero.

    Each fitted column uses up a term, which for clustered rows is a whole cluster.
    """
    if n_terms < 2:
        return np.ones(len(squared_total))
    left = max(0, 1 - (n_fitted + 1) / n_terms)
    share = np.clip(left * squared_total / (n_terms * sum_of_squares + _TINY), 0, 1)
    # However alike they are, that many terms share one sign with this chance.
    return np.maximum(stats.beta.sf(share, 0.5, (n_terms - 1) / 2), 0.5 ** min(n_terms - 1, 990))


def _members(clusters: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(clusters)), (clusters, np.arange(len(clusters)))))


def _mean_of_last(columns: np.ndarray, memory: int) -> np.ndarray:
    """The mean of up to `memory` rows before each row; the first row stands for its own past."""
    totals = np.cumsum(np.vstack([np.zeros_like(columns[:1]), columns]), axis=0)
    ends = np.maximum(np.arange(len(columns)), 1)
    starts = np.maximum(ends - memory, 0)
    return (totals[ends] - totals[starts]) / (ends - starts)[:, None]
