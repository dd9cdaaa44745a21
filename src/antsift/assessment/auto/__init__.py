"""`--model auto`: four kinds of model, cross-validated on the training rows, then blended."""
