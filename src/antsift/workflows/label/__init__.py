"""The steps of `label`."""
