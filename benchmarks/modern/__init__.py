"""Selection for boosting and linear models, beside its peers: `python -m benchmarks.modern`."""
