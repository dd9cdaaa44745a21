"""The steps of `rules`."""
