import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import cosine_similarity as reference_cosine

from antsift import AntColonySelector
from antsift.errors import InputError
from antsift.selection import CosineColony, Problem
from antsift.selection.cosine import MAX_COLUMNS, cosine_similarity, walk

seeds = st.integers(0, 2**32 - 1)


def naive_walk(weights, draws):
    left = list(range(len(weights)))
    route = []
    for draw in draws:
        odds = weights[route[-1], left] if route else np.ones(len(left))
        place = np.searchsorted(np.cumsum(odds), draw * odds.sum(), side="right")
        left[0], left[place] = left[place], left[0]
        route.append(left.pop(0))
    return route


def naive_run(d, rng, output):
    """The thesis's colony, edge by edge."""

    def along(edges, route):
        # A route ties with its reverse, so the twin must round as NumPy does.
        return np.sum([edges[route[step], route[step + 1]] for step in range(len(d) - 1)])

    tau, leaders = np.full(d.shape, 10.0), []
    for _ in range(10):
        routes = [naive_walk(tau**0.4 * d**0.6, draws) for draws in rng.random((10, len(d)))]
        lengths = [along(d, route) for route in routes]
        route, length = routes[np.argmin(lengths)], min(lengths)
        tau *= 1 - 0.9
        for step in range(len(d) - 1):
            tau[route[step], route[step + 1]] += 1 / length
            tau[route[step + 1], route[step]] += 1 / length
        leaders.append(route)

    if output == "shortest":
        return min(leaders, key=lambda route: along(d, route))
    return max(leaders, key=lambda route: along(tau, route))


def problem_of(X, seed=0):
    return Problem.of_numbers(X, np.arange(len(X)) % 2, np.arange(X.shape[1]), seed)


@given(seeds, st.integers(1, 15))
def test_walk_equals_its_twin(seed, n_features):
    rng = np.random.default_rng(seed)
    weights, draws = rng.random((n_features, n_features)), rng.random((3, n_features))
    assert walk(weights, draws).tolist() == [naive_walk(weights, row) for row in draws]


def test_ants_step_in_proportion_to_the_weights():
    weights = np.array([[0, 1, 3], [1, 0, 1], [1, 1, 0]], dtype=float)
    routes = walk(weights, np.random.default_rng(0).random((9000, 3)))
    assert np.mean(routes[routes[:, 0] == 0, 1] == 2) == pytest.approx(0.75, abs=0.03)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("settings", [{}, {"route": "shortest"}])
def test_a_run_follows_the_thesis(seed, settings):
    problem = problem_of(np.random.default_rng(seed).random((20, 9)), seed)
    heuristic = CosineColony().heuristic(problem)
    run = CosineColony(**settings).run(problem, heuristic, 0)
    expected = naive_run(heuristic["similarity"], problem.rng(0), settings.get("route"))
    assert run["route"].tolist() == expected
    assert sorted(np.flatnonzero(run["chosen"])) == sorted(run["route"][:7])


def test_similarity_is_the_absolute_cosine_and_zero_for_a_zero_column():
    X = np.random.default_rng(0).normal(size=(30, 5)) * [1, 1, 0, 1, 1]
    np.testing.assert_allclose(cosine_similarity(X), np.abs(reference_cosine(X.T)))
    assert sorted(CosineColony().order(problem_of(X))) == [0, 1, 2, 3, 4]


def test_inverse_eta_walks_shorter_routes():
    problem = problem_of(np.random.default_rng(0).normal(size=(10, 30)))
    heuristic = CosineColony().heuristic(problem)
    lengths = [CosineColony(eta=eta).run(problem, heuristic, 0)["length"] for eta in ("1/d", "d")]
    assert lengths[0] < lengths[1]


def test_ties_in_the_list_do_not_follow_the_columns_order():
    X = np.ones((4, 6))
    firsts = {CosineColony().order(problem_of(X, seed))[0] for seed in range(30)}
    assert len(firsts) >= 5


def test_too_wide_a_table_is_refused():
    with pytest.raises(InputError, match="guided"):
        AntColonySelector(strategy="cosine").fit(np.eye(4, MAX_COLUMNS + 1), [0, 0, 1, 1])
