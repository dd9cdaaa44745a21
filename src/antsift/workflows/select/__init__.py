"""The steps of `select`."""
