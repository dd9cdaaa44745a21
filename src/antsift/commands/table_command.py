"""What `select`, `rules` and `label` share: run a pipeline, publish its files, print the result."""

import hashlib
import json
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from antsift._utils.versions import installed_packages
from antsift.commands.options import say
from antsift.commands.publishing import Files, copy_file, finished_result, publish
from antsift.commands.running import run_pipeline
from antsift.commands.unfinished import working_folder
from antsift.errors import InputError
from antsift.storage.files import is_whole
from antsift.storage.folders import RESULT_FILE, file_hash
from antsift.tables.names import file_name, table_stem

# These options are top-level parameters; the others belong to the pipeline's own section.
_SHARED = ("target", "encoding", "seed", "n_jobs", "scheduler")
# Where the work runs has no bearing on its result.
_PLACEMENT = ("n_jobs", "scheduler")


@dataclass(frozen=True)
class TableCommand:
    """A command that turns a user's table into a result folder.

    Its options fill the `pipeline`'s section of the parameters, and `suffix` ends the default
    folder's name. `files` has the catalog entry behind each file; what the catalog stores beside
    `result.json` is published too, and for a folder of tables the `summary`. Local workers import
    `worker_module` while this process imports its own libraries.
    """

    pipeline: str
    suffix: str
    files: dict[str, str]
    json_object: Callable[[Path], dict[str, Any]]
    show: Callable[[Path], None]
    summary: bool = False
    worker_module: str | None = None

    def home(self, table: str, out: str | None) -> Path:
        """Return the folder that holds the results for `table`, given the `--out` option."""
        return Path(out or f"antsift-{file_name(table_stem(table))}{self.suffix}")

    def run(self, table: str, out: str | None, as_json: bool, options: dict[str, Any]) -> Path:
        """Run or resume the pipeline unless its result is there, print that, and return its folder.

        Among the `options`, None and () mean "not given".
        """
        if sys.stderr.isatty():
            say(f"Working on {table} …", err=True)
        given = {key: value for key, value in options.items() if value not in (None, ())}
        asked = {key: value for key, value in given.items() if key not in _PLACEMENT}
        home, name = self.home(table, out), _hash(self.pipeline, Path(table).name, asked)[:16]
        # Before the slow imports, so that `apply` knows of a run that is stopped at once.
        with working_folder(home, name) as work, self._early_workers(table, given):
            from antsift.tables.loading import holds_several, list_tables

            tables, several = list_tables(table), holds_several(table)
            places = {each: Path(each if several else "") for each in tables}
            contents = [_content_of(Path(location)) for location in tables.values()]
            request = _hash(self.pipeline, contents, asked, installed_packages())
            result = finished_result(home, request)
            if result is None:
                result = publish(home, request, self._work(table, given, places, work, home))
        self._print(result, places, several, as_json)
        return result

    def _early_workers(self, table: str, given: dict[str, Any]) -> AbstractContextManager[None]:
        from antsift.tables.reading import check_size

        check_size(Path(table), given)  # before Kedro and scikit-learn, which are slow to import
        from antsift.runtime.local_workers import workers_started_early

        local = self.worker_module is not None and "scheduler" not in given
        workers = given["n_jobs"] if local else 1
        return workers_started_early(workers, self.worker_module or "", Path(table))

    def _work(
        self, table: str, given: dict[str, Any], places: dict[str, Path], work: Path, home: Path
    ) -> Files:
        """Run the pipeline with its catalog in `work`, and return the files of the result."""
        shared = {key: value for key, value in given.items() if key in _SHARED}
        own = {key: value for key, value in given.items() if key not in _SHARED}
        parameters = shared | {"table": table, self.pipeline: own}
        work.mkdir(exist_ok=True)
        # Resuming takes a stored file on trust, so if one is damaged the run starts afresh.
        for resume in (True, False):
            run = run_pipeline(self.pipeline, parameters, work, only_missing_outputs=resume)
            catalog: Any = run.catalog
            files = self._originals(catalog, places)
            if all(map(is_whole, files.values())):
                break
        # What `repeat` and `compare` read. Neither file holds a row.
        records = [work / "data" / "runs" / f"{run.version}.json"]
        records += [catalog["summary"].path] if self.summary else []
        for record in records:
            copy_file(record, home / record.relative_to(work))
        return files

    def _originals(self, catalog: Any, places: dict[str, Path]) -> Files:
        has_summary = self.summary and Path() not in places.values()
        files = {Path("summary.csv"): catalog["summary"].path} if has_summary else {}
        for name, place in places.items():
            stored = {file: catalog[f"{name}.{entry}"].path for file, entry in self.files.items()}
            result = stored.pop(RESULT_FILE)
            beside = {file.name: file for file in result.parent.glob("[!.]*") if file != result}
            # The result comes last, so that `apply` never finds a folder half filled.
            ordered = beside | stored | {RESULT_FILE: result}
            files |= {place / file: original for file, original in ordered.items()}
        return {inside.as_posix(): Path(original) for inside, original in files.items()}

    def _print(self, result: Path, places: dict[str, Path], several: bool, as_json: bool) -> None:
        if as_json:
            objects = {name: self.json_object(result / place) for name, place in places.items()}
            click.echo(json.dumps({"tables": objects} if several else objects.popitem()[1]))
            return
        for number, place in enumerate(places.values()):
            if number:
                say()
            self.show(result / place)


def _hash(*facts: Any) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()


def _content_of(table: Path) -> list[str]:
    """Return a table's name and the hash of its file, or of each of its parts."""
    files = [file for file in (table, *sorted(table.rglob("*"))) if file.is_file()]
    try:
        return [table.name, *(f"{file.relative_to(table)} {file_hash(file)}" for file in files)]
    except OSError as error:
        raise InputError(f"Cannot read {table}: {error.strerror}. Check that file.") from error
