"""Helping a person label a table: what to ask, the sheets to fill in, and their answers."""
