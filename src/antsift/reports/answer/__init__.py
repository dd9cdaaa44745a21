"""The answer of `select` as JSON, as lines for the terminal, and as a page."""
