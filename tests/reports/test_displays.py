import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline

from antsift import AntColonySelector, FrequencyDisplay, SweepDisplay
from antsift.reports.displays import EffectDisplay, ImportanceDisplay
from antsift.tables.preprocessing import ScaledEncoder


@pytest.fixture
def selector():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=["a", r"$\x$", "c"])
    yield AntColonySelector(random_state=0).fit(X, X.iloc[:, 1] > 0)
    plt.close("all")


def test_frequencies_are_drawn_best_first_with_names_as_text(selector):
    display = FrequencyDisplay.from_estimator(selector, max_columns=2)
    display.figure_.canvas.draw()
    assert display.ax_.get_yticklabels()[0].get_text() == r"\$\x\$"
    widths = [bar.get_width() for bar in display.bars_]
    assert widths == selector.frequencies_[selector.order_[:2]].tolist()


def test_the_sweep_is_drawn_on_the_given_axes(selector):
    _, ax = plt.subplots()
    display = SweepDisplay.from_estimator(selector, ax=ax, color="red")
    assert display.ax_ is ax
    assert list(display.line_.get_ydata()) == selector.sweep_["score"].tolist()
    assert ax.get_legend().get_texts()[0].get_text() == "1 kept"


@pytest.mark.parametrize("display", [FrequencyDisplay, SweepDisplay])
def test_an_unfitted_selector_is_refused(display):
    with pytest.raises(NotFittedError):
        display.from_estimator(AntColonySelector())


def test_the_legend_tells_kept_from_dropped_unless_the_colour_is_given(selector):
    assert FrequencyDisplay.from_estimator(selector).ax_.get_legend() is not None
    assert FrequencyDisplay.from_estimator(selector, color="red").ax_.get_legend() is None


def test_importances_are_drawn_largest_first():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=list("abc"))
    display = ImportanceDisplay.from_estimator(Ridge(), X, X["b"] + X["c"] / 2, metric="mae")
    assert [label.get_text() for label in display.ax_.get_yticklabels()] == list("bca")
    assert [bar.get_width() for bar in display.bars_] == display.importance["value"].tolist()
    assert "mean absolute error" in display.ax_.get_xlabel()
    plt.close("all")


@pytest.mark.parametrize("column", ["size", "kind", "day"])
def test_an_effect_is_drawn_beside_the_observed_target(column):
    X = pd.DataFrame(
        {"size": np.r_[np.arange(58.0), np.nan, np.nan], "kind": ["$a$", "b", None] * 20}
    )
    X["day"] = pd.date_range("2024-01-01", periods=60)
    y = X["size"] > 30
    model = make_pipeline(ScaledEncoder(), LogisticRegression()).fit(X, y)
    display = EffectDisplay.from_estimator(model, X, y, column)
    display.figure_.canvas.draw()
    points = display.effect.points
    assert list(display.line_.get_ydata())[: len(points)] == [each.prediction for each in points]
    assert list(display.observed_.get_ydata())[: len(points)] == [each.observed for each in points]
    plt.close("all")
