"""The steps of `apply`."""
