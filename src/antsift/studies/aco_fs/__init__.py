"""The thesis's method on whole data sets: its sweep, figures and page."""
