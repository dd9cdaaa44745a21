"""What scores a subset of features: trees, a linear model, neighbours, or the user's estimator."""
