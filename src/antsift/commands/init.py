"""`antsift init`: an editable configuration, and what `kedro` needs to work beside it."""

import shutil
from pathlib import Path

import click

from antsift.commands.run import declared_package
from antsift.errors import InputError
from antsift.runtime.installation import packaged_conf

_KEDRO_SECTION = """
[tool.kedro]
package_name = "antsift"
project_name = "antsift"
kedro_init_version = "1.7.0"
source_dir = "."
"""


@click.command("init")
def command() -> None:
    """Write an editable conf/ here, after which plain `kedro` commands work."""
    if Path("conf").exists():
        raise InputError("There is a conf here already. Move it away, or use another folder.")
    package = declared_package(Path.cwd())
    if package not in (None, "antsift"):
        raise InputError(f"This folder is the Kedro project {package!r}. Use another folder.")
    try:
        Path("conf/local").mkdir(parents=True)
        Path("conf/base").mkdir()
        # File by file, since a read-only install's permissions must not come along.
        for file in (*packaged_conf().glob("*.yml"), *packaged_conf().glob("base/*.yml")):
            shutil.copyfile(file, "conf" / file.relative_to(packaged_conf()))
        if package is None:
            with Path("pyproject.toml").open("a", encoding="utf-8") as pyproject:
                pyproject.write(_KEDRO_SECTION)
        if not Path(".telemetry").exists():
            Path(".telemetry").write_text("consent: false\n", encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write here: {error.strerror}. Use another folder.") from error
    click.echo("Wrote conf/. Edit conf/base/parameters*.yml, then: kedro run --pipeline aco_fs")
