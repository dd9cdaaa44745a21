"""Kedro pipelines, one folder each."""

import sys
from pathlib import Path

# Where `antsift init` made the project, `kedro pipeline create` writes to ./antsift/pipelines.
__path__ += [
    str(folder / "pipelines")
    for folder in (Path(entry, "antsift") for entry in sys.path)
    if (folder / "pipelines").is_dir() and not (folder / "__init__.py").exists()
]
