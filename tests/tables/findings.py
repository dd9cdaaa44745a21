"""Assertions on what reading found or refused."""

from contextlib import contextmanager

import pytest

from antsift.errors import InputError
from antsift.tables.reading import read_table


def read_noted(table, target=None, **options):
    """Return a table, and the values of its notes under their codes."""
    frame = read_table(table, target=target, **options)
    return frame, by_code(frame.attrs["notes"])


def by_code(notes):
    assert all(str(note).endswith(".") for note in notes)
    return {note.code: note.values for note in notes}


@contextmanager
def refused(code, *columns, **values):
    """Expect one line of error with this code, and with at least these columns and values."""
    with pytest.raises(InputError) as refusal:
        yield refusal
    finding = refusal.value.finding
    assert finding.code == code
    assert set(columns) <= set(finding.columns)
    assert {name: finding.values[name] for name in values} == values
    assert finding.model_validate_json(finding.model_dump_json()) == finding
    assert "\n" not in str(finding)
