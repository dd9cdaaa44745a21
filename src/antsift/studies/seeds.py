"""Seeds for the parts of an experiment."""

import numpy as np


def derived_seed(*numbers: int) -> int:
    """Return a seed whose stream is unrelated to that of any other `numbers`."""
    return int(np.random.SeedSequence([len(numbers), *numbers]).generate_state(1)[0] >> 1)
