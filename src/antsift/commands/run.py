"""`antsift run`: `kedro run`, from any directory."""

import os
import sys
import tomllib
from pathlib import Path
from typing import Any

import click

from antsift.commands.running import quieten_kedro
from antsift.errors import InputError
from antsift.runtime.installation import packaged_conf


def declared_package(folder: Path) -> str | None:
    """Return the Kedro package that a folder's `pyproject.toml` names, if any."""
    pyproject = folder / "pyproject.toml"
    if not pyproject.is_file():
        return None
    try:
        content = tomllib.loads(pyproject.read_text(encoding="utf-8"))
    except ValueError as error:
        raise InputError(f"Cannot read {pyproject}: {error}. Mend or move it.") from error
    return content.get("tool", {}).get("kedro", {}).get("package_name")


@click.command("run", context_settings={"ignore_unknown_options": True, "help_option_names": []})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def command(arguments: tuple[str, ...]) -> None:
    """Run a pipeline here, with the options of `kedro run` and --scheduler."""
    if declared_package(Path.cwd()) != "antsift" and "KEDRO_LOGGING_CONFIG" not in os.environ:
        quieten_kedro()
    # Kedro's options are looked up only now, since importing them takes a second.
    from kedro.framework.cli.project import run
    from omegaconf.errors import OmegaConfBaseException
    from yaml import YAMLError

    scheduler = click.Option(["--scheduler"], metavar="ADDRESS", help="Run on this Dask scheduler.")
    full = click.Command(
        "run",
        context_settings={"help_option_names": ["-h", "--help"]},
        callback=_run,
        params=[*run.params, scheduler],
        help="Run a pipeline, as `kedro run` does. Outside a project, its data goes in ./data.",
    )
    try:
        context = full.make_context("antsift run", list(arguments))
    except click.ClickException as error:
        advice = " Join a list with +, as in datasets=wine+wdbc." * ("`params`" in error.message)
        raise InputError(error.format_message() + advice) from None
    except (YAMLError, OmegaConfBaseException):
        raise InputError(
            "Cannot read a value in --params. Put it in quotes, as in target=\"'[kg]'\"."
        ) from None
    with context:
        full.invoke(context)


def own_project() -> Path | None:
    """Return the antsift project that holds the working directory; another's is none of ours."""
    from kedro.utils import find_kedro_project

    project = find_kedro_project(Path.cwd())
    return project if project and declared_package(project) == "antsift" else None


def own_conf() -> str:
    """Set Kedro up, and return the `conf` of the antsift project here, or else the packaged one."""
    from kedro.framework.project import configure_project

    configure_project("antsift")
    project = own_project()
    if project is None or not (project / "conf").is_dir():
        return str(packaged_conf())
    if str(project) not in sys.path:
        sys.path.append(str(project))  # for the dataset classes that its catalog names
    return str(project / "conf")


def _run(scheduler: str | None, **options: Any) -> None:
    from kedro.framework.cli.project import run

    from antsift.runtime.session import Session

    if scheduler:
        options["params"] = {**(options["params"] or {}), "scheduler": scheduler}
    conf = own_conf()
    options["conf_source"] = options["conf_source"] or conf
    if own_project() is None:
        Session.folder = Path.cwd()
    try:
        assert run.callback is not None
        run.callback(**options)
    finally:
        Session.folder = None
