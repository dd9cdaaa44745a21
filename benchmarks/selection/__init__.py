"""Selection for 5-NN, beside other selectors: `python -m benchmarks.selection --help`."""
