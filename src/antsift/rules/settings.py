"""The checked settings of the rule learner, shared by the estimator and the pipelines."""

from typing import Literal

from pydantic import Field

from antsift._utils.parameters import ParameterModel
from antsift.evaluation.metrics import METRICS
from antsift.rules._chromosomes import ONE_POINT, TWO_POINT, UNIFORM, Breeding

Strategy = Literal["covering", "published"]
RuleMetric = Literal["accuracy", "balanced_accuracy", "log_loss", "brier", "average_precision"]

MIN_GAIN = 0.0005
MAX_SEGMENT_CONDITIONS = 20

_CROSSOVERS = {"one_point": ONE_POINT, "two_point": TWO_POINT, "uniform": UNIFORM}


class PublishedSettings(ParameterModel):
    """The evolution of the published strategy; see `MeparClassifier`."""

    population_size: int = Field(default=100, ge=2, le=10_000)
    n_genes: int = Field(default=25, ge=1, le=200)
    n_generations: int = Field(default=250, ge=1, le=1_000_000)
    crossover: Literal["one_point", "two_point", "uniform"] = "one_point"
    crossover_rate: float = Field(default=0.9, ge=0, le=1)
    mutation: Literal["published", "redraw"] = "published"
    mutation_rate: float = Field(default=0.2, ge=0, le=1)

    def breeding(self) -> Breeding:
        """Return the settings that the kernels take."""
        rates = float(self.crossover_rate), float(self.mutation_rate)
        return Breeding(_CROSSOVERS[self.crossover], *rates, self.mutation == "redraw")


class CoveringSettings(PublishedSettings):
    """The covering strategy runs many searches, so each is smaller."""

    population_size: int = Field(default=50, ge=2, le=10_000)
    n_genes: int = Field(default=16, ge=1, le=200)
    n_generations: int = Field(default=60, ge=1, le=1_000_000)
    mutation: Literal["published", "redraw"] = "redraw"
    min_gain: float = Field(default=MIN_GAIN, ge=0, le=1)


class ListSettings(ParameterModel):
    """What kind of list is wanted."""

    strategy: Strategy = "covering"
    max_conditions: int | None = Field(default=None, ge=1)
    metric: RuleMetric = "accuracy"

    @property
    def wants_segments(self) -> bool:
        """Whether the rules are mined for their probabilities."""
        return self.strategy == "covering" and METRICS[self.metric].needs != "values"
