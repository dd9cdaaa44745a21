"""The rows and folds on which a table is scored, and tests for tables that would mislead."""

from antsift.checks.findings import DataChecks, DataWarning
from antsift.checks.rescoring import run_checks

__all__ = ["DataChecks", "DataWarning", "run_checks"]
