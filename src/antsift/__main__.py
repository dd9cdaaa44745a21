"""`python -m antsift`: a command of `antsift` or, as in any Kedro project, `kedro run`."""

import sys
from collections.abc import Sequence
from typing import Any

from antsift.commands.main import main as antsift


def main(arguments: Sequence[str] | None = None, **options: Any) -> Any:
    """Run the command that `arguments` name, or `run` if they name none. `options` go to click."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    first = arguments[0] if arguments else "-"
    if first.startswith("-") and first not in ("-h", "--help", "--version"):
        arguments.insert(0, "run")
    return antsift(arguments, prog_name="antsift", **options)


if __name__ == "__main__":
    main()
