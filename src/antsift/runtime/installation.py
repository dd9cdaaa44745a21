"""What is installed: the packaged configuration, and the code that results depend on."""

import hashlib
import platform
from functools import cache
from importlib import metadata
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_SOURCE_SUFFIXES = (".py", ".html", ".yml", ".csv")
_DISTRIBUTIONS = (
    "antsift",
    "kedro",
    "numba",
    "numpy",
    "pandas",
    "pyarrow",
    "scikit-learn",
    "scipy",
    "statsmodels",
)


def packaged_conf() -> Path:
    """Return the `conf` that ships in the wheel, or the checkout's in an editable install."""
    return _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"


def source_hash(path: Path) -> str:
    """Return a short hash of a module, or of a package's code, templates and tables."""
    digest = hashlib.sha256()
    files = {file.relative_to(path).as_posix(): file for file in path.rglob("*")} or {"": path}
    for name, file in sorted(files.items()):
        # Only a wheel has conf/ here, and only a Windows checkout has CRLF.
        if file.suffix in _SOURCE_SUFFIXES and file.is_file() and not name.startswith("conf/"):
            digest.update(name.encode() + b"\0" + file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


@cache
def installed_packages() -> dict[str, str]:
    """Return the versions of what results depend on, and a hash of antsift's own code."""
    versions = {name: metadata.version(name) for name in _DISTRIBUTIONS}
    return {"python": platform.python_version(), **versions, "antsift code": source_hash(_PACKAGE)}
