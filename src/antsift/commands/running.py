"""A Kedro session or a whole run, from a command or from Python."""

import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from antsift.runtime.installation import packaged_conf

if TYPE_CHECKING:
    from antsift.runtime.run import Run
    from antsift.runtime.session import Session


def quieten_kedro() -> None:
    """Keep Kedro's log off the terminal. Call this before anything imports `kedro.framework`."""
    os.environ["KEDRO_LOGGING_CONFIG"] = str(packaged_conf() / "logging.yml")


def open_session(folder: Path, conf: str, **options: Any) -> "Session":
    """Return a Kedro session whose `data` is in `folder`."""
    from kedro.framework.project import configure_project

    from antsift.runtime.session import Session

    configure_project("antsift")
    return cast(Session, Session.create(folder, conf_source=conf, **options))


def run_pipeline(
    name: str | list[str],
    parameters: dict[str, Any],
    folder: Path,
    *,
    quiet: bool = True,
    **options: Any,
) -> "Run":
    """Run a pipeline with its `data` in `folder`, taking up a like run if there is one.

    Only `parameters` and the defaults count, whatever `conf` lies about. Standard output stays
    empty if `quiet`. `options` go to `KedroSession.run`.
    """
    quieten_kedro()
    session = open_session(folder, str(packaged_conf()), env="base", runtime_params=parameters)
    logger = logging.getLogger("antsift")
    level = logger.level
    logger.setLevel(logging.WARNING if quiet else logging.INFO)
    try:
        with session:
            names = [name] if isinstance(name, str) else name
            options.setdefault("only_missing_outputs", True)
            session.run(pipeline_names=names, **options)
            return session.last_run
    finally:
        logger.setLevel(level)
