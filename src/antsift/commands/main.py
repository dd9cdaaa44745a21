"""The `antsift` command."""

import atexit
import gc
import os
from importlib import import_module
from typing import Any

import click

from antsift import __version__
from antsift.errors import InputError
from antsift.reports.options import for_terminal
from antsift.tables.names import printable

# Each is a module here with a `command`, and imports what is slow only once it runs.
_COMMANDS = ("select", "apply", "export", "rules", "label", "run", "repeat", "compare", "init")
# Importing the libraries makes a million objects, which the collector would scan again and again.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        return import_module(f"antsift.commands.{cmd_name}").command

    def invoke(self, ctx: click.Context) -> Any:
        with for_terminal():
            try:
                return super().invoke(ctx)
            except InputError as error:
                raise click.ClickException(printable(str(error))) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="antsift")
def main() -> None:
    """Find which columns of a table matter, how few will do, and what score to expect."""
    os.environ["KEDRO_DISABLE_TELEMETRY"] = "true"
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # its last scan, on the way out, takes half a second
