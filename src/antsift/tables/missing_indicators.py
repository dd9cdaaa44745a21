"""Moved to `encoding`."""

from antsift.tables.encoding import IndicatorEncoder

__all__ = ["IndicatorEncoder"]
