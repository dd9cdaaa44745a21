"""The code that results depend on."""

import hashlib
import platform
import re
from functools import cache
from importlib import metadata
from pathlib import Path

from antsift import __version__

_SOURCE_SUFFIXES = (".py", ".html", ".yml", ".csv")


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
    """Return the version of every dependency, and a hash of antsift's own code."""
    required = [line for line in metadata.requires("antsift") or () if "extra ==" not in line]
    names = sorted({re.split(r"[^\w.-]", line)[0] for line in required})
    return {
        "python": platform.python_version(),
        "antsift": __version__,
        **{name: metadata.version(name) for name in names},
        "antsift code": source_hash(Path(__file__).parents[1]),
    }
