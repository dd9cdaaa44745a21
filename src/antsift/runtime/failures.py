"""Failures that users can mend, as the one line that the `kedro` command prints."""

from collections.abc import Iterator
from contextlib import contextmanager

import click
from kedro.io import DatasetError

from antsift.errors import InputError
from antsift.runtime.stopping import why_cut_short
from antsift.tables.names import printable


class RefusedRunError(InputError, click.ClickException):
    """An `InputError` that click prints without a traceback."""

    def __init__(self, message: str) -> None:
        click.ClickException.__init__(self, printable(message))


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turn what users can mend into a `RefusedRunError`, and let bugs through."""
    try:
        yield
    except Exception as error:
        # Kedro and joblib wrap what they catch.
        cause: BaseException | None = error
        while cause is not None:
            if message := _explain(cause):
                raise RefusedRunError(message) from None
            cause = cause.__cause__
        raise


@contextmanager
def catalog_errors() -> Iterator[None]:
    """Report a catalog entry that cannot be made or loaded as a mistake in the user's `conf`."""
    try:
        with plain_errors():
            yield
    except (DatasetError, KeyError) as error:
        if isinstance(error, KeyError) and "credentials" not in str(error):
            raise
        reason = " ".join(str(error).split()).strip(".")
        raise InputError(f"{reason}. Mend that entry of the catalog.") from error


def _explain(error: BaseException) -> str | None:
    if isinstance(error, InputError):
        return str(error)
    # scikit-learn keeps this class private.
    if type(error).__name__ == "InvalidParameterError":
        return f"{error} Mend `params` of that estimator."
    return why_cut_short(error)
