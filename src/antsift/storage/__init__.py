"""Stored formats: whole files, records, result folders, and the upgrade of older ones."""
