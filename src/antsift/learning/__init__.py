"""Rows to learn from: the `Dataset`, its folds, and the scoring of held-out predictions."""
