"""What `select`, `rules` and `label` share: run a workflow, publish its files, print the result."""

import hashlib
import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from antsift._utils.versions import installed_packages
from antsift.commands.options import say
from antsift.commands.publishing import finished_result
from antsift.commands.unfinished import working_folder
from antsift.errors import InputError
from antsift.storage.folders import content_hash
from antsift.tables.names import file_name, table_stem


@dataclass(frozen=True)
class TableFile:
    """One table of a job. `place` is its folder within the result: "" unless there are several."""

    name: str
    location: str
    place: str
    content_hash: str


@dataclass(frozen=True)
class Job:
    """One call of a command: the `source` that it names, and the `home` of its results."""

    command: str
    source: str
    tables: list[TableFile]
    options: dict[str, Any]
    workers: int
    scheduler: str | None
    home: Path

    @property
    def has_several(self) -> bool:
        return bool(self.tables[0].place)

    @property
    def fingerprint(self) -> str:
        """A hash of all that the result depends on. Where the work runs has no bearing on it."""
        contents = [(Path(table.location).name, table.content_hash) for table in self.tables]
        return _hash(self.command, contents, self.options, installed_packages())


@dataclass(frozen=True)
class TableCommand:
    """A command that turns a user's table into a result folder.

    `name` is also its workflow's and its pipeline's, and `suffix` ends the default folder's name.
    `parameters` is the import path of the class that checks its options. `work` takes a `Request`
    and `Steps`, and writes the result in a folder, which `json_object` and `show` read.
    """

    name: str
    suffix: str
    parameters: str
    work: Callable[[Any, Any, Path], None]
    json_object: Callable[[Path], dict[str, Any]]
    show: Callable[[Path], None]
    has_summary: bool = False

    def home(self, table: str, out: str | None) -> Path:
        """Return the folder that holds the results for `table`, given the `--out` option."""
        return Path(out or f"antsift-{file_name(table_stem(table))}{self.suffix}")

    def run(self, table: str, out: str | None, as_json: bool, options: dict[str, Any]) -> Path:
        """Run or resume the workflow unless its result is there, print that, and return its folder.

        Among the `options`, None and () mean "not given".
        """
        if sys.stderr.isatty():
            say(f"Working on {table} …", err=True)
        given = {key: value for key, value in options.items() if value not in (None, ())}
        workers, scheduler = given.pop("workers"), given.pop("scheduler", None)
        home = self.home(table, out)
        # A process that has used scikit-learn may have started OpenMP, which no fork survives.
        may_fork = "sklearn" not in sys.modules
        # Before the slow imports, so that `apply` knows of a run that is stopped at once.
        with working_folder(home, _hash(self.name, Path(table).name, given)[:16]) as work:
            job = Job(self.name, table, _find_tables(table, given), given, workers, scheduler, home)
            result = finished_result(home, job.fingerprint)
            if result is None:
                result = self._work(job, work / job.fingerprint[:16], may_fork)
        self._print(job, result, as_json)
        return result

    def _work(self, job: Job, work: Path, may_fork: bool) -> Path:
        from antsift.runtime.local_workers import suits_forking, workers_started_early

        count = job.workers if job.scheduler is None else 1
        workflow = f"antsift.workflows.{self.name}.workflow"
        with workers_started_early(count, workflow, fork=may_fork and suits_forking(job.source)):
            from antsift.commands.working import work_and_publish

            return work_and_publish(self, job, work)

    def _print(self, job: Job, result: Path, as_json: bool) -> None:
        if as_json:
            objects = {table.name: self.json_object(result / table.place) for table in job.tables}
            click.echo(json.dumps({"tables": objects} if job.has_several else objects.popitem()[1]))
            return
        for number, table in enumerate(job.tables):
            if number:
                say()
            self.show(result / table.place)


def _find_tables(table: str, given: dict[str, Any]) -> list[TableFile]:
    from antsift.tables.reading import check_size

    check_size(Path(table), given)  # before scikit-learn, which is slow to import
    from antsift.tables.loading import holds_several, list_tables

    several = holds_several(table)
    try:
        return [
            TableFile(name, location, name if several else "", content_hash(location))
            for name, location in list_tables(table).items()
        ]
    except OSError as error:
        raise InputError(f"Cannot read {table}: {error.strerror}. Check that file.") from error


def _hash(*facts: Any) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()
