"""The colonies beside rival selectors."""
