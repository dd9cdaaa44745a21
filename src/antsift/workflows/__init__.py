"""Whole jobs, each as one plain function that the commands, the pipelines and Python call."""
