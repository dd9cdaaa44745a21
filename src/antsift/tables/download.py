"""UCI's files, fetched once into the data folder."""

import os
from pathlib import Path

import pooch
import requests
from pydantic import BaseModel

from antsift.errors import InputError

UCI_URL = "https://archive.ics.uci.edu/ml/machine-learning-databases"


class UciFile(BaseModel, extra="forbid", frozen=True):
    """One file: where it lies in the data folder, where at UCI if that differs, and its hash."""

    path: str
    sha256: str
    remote: str | None = None

    @property
    def local_path(self) -> Path:
        """Where the file is, or will be once fetched."""
        folder = os.environ.get("ANTSIFT_DATA") or pooch.os_cache("antsift")
        return Path(folder).expanduser().absolute() / self.path


def fetch(file: UciFile) -> Path:
    """Return the file's path, downloading it first unless it is already there."""
    target = file.local_path
    if target.is_file():
        return target
    url = f"{os.environ.get('ANTSIFT_UCI_URL', UCI_URL).rstrip('/')}/{file.remote or file.path}"
    facts = {"url": url, "path": str(target), "file": file.path}
    try:
        # pooch writes to a temporary name, and keeps the file only if its checksum is right.
        pooch.retrieve(url, file.sha256, fname=target.name, path=target.parent, progressbar=True)
    except requests.RequestException as error:
        raise InputError.of("download_failed", **facts, **_failure(error)) from error
    except OSError as error:
        cause = error.strerror or str(error)
        raise InputError.of("data_folder_unwritable", path=str(target), cause=cause) from error
    except ValueError as error:
        raise InputError.of("download_failed", **facts, failure="checksum") from error
    return target


def _failure(error: requests.RequestException) -> dict[str, str | int]:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return {"failure": "refused", "status": error.response.status_code}
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return {"failure": "cut_short"}
    return {"failure": "no_connection"}
