"""What the Python entry points share: their options, workers, progress and messages."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from joblib import parallel_config
from pydantic import Field, field_validator
from tqdm import tqdm

from antsift._utils.parameters import ParameterModel, validate
from antsift._utils.threads import one_blas_thread
from antsift.errors import InputError
from antsift.reports.rewriting import for_python
from antsift.results.options import SelectOptions
from antsift.tables.loading import load_table
from antsift.tables.loading_options import LoadingOptions
from antsift.tables.table import Table
from antsift.workflows.rules.steps import RuleOptions

Options = TypeVar("Options", bound=LoadingOptions)


class SelectParameters(LoadingOptions, SelectOptions):
    """How to read the table, and what to ask of it."""

    def loading_options(self) -> dict[str, Any]:
        options: dict[str, Any] = super().loading_options() | {"free_text": True}
        return options | {"keep": [*options["keep"], *filter(None, (self.event, self.exposure))]}


class RuleParameters(LoadingOptions, RuleOptions):
    """How to read the table, what list to mine, and how to score it."""


class _Running(ParameterModel):
    seed: int = Field(ge=0, lt=2**31)
    workers: int

    @field_validator("workers")
    @classmethod
    def _some(cls, workers: int) -> int:
        if not workers:
            raise ValueError("give 1 or more, or -1 for one a core")
        return workers


_FIELDS = SelectParameters.model_fields | RuleParameters.model_fields
_SWITCHES = {
    f"no_{name}" if field.default else name
    for name, field in _FIELDS.items()
    if field.annotation is bool
}
_OPTIONS = {*_FIELDS, "target", "encoding", "seed", "workers", "cost", "level"}


def in_python(text: str) -> str:
    """Return a message with the parameters' names in place of the flags."""
    return for_python(text, _OPTIONS, _SWITCHES)


@contextmanager
def python_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(in_python(str(error))) from None


@contextmanager
def running(seed: int, workers: int) -> Iterator[None]:
    """Work in threads, which need no files and leave no processes behind."""
    validate(_Running, {"seed": seed, "workers": workers})
    with python_errors(), one_blas_thread(), parallel_config("threading", n_jobs=workers):
        yield


def read_with_options(
    table: Any, target: Any, kind: type[Options], given: dict[str, Any]
) -> tuple[Table, Options]:
    """Check a command's options, spelt with underscores, and read the table as it would."""
    encoding, options = given.pop("encoding", None), {}
    for name, value in given.items():
        if name in _SWITCHES and name not in _FIELDS:
            name, value = name.removeprefix("no_"), not value
        name = "costs" if name == "cost" else name
        listed = name in _FIELDS and _FIELDS[name].default_factory is list
        if value is not None:
            options[name] = [value] if listed and isinstance(value, str | int | float) else value
    checked = validate(kind, options)
    loading: dict[str, Any] = checked.loading_options() | {
        "encoding": encoding,
        "keep_ignored": True,
    }
    return load_table(table, None if target is None else str(target), **loading), checked


class Steps(tqdm):
    """A bar over the steps of a job. It starts no thread to watch over it."""

    monitor_interval = 0

    def __init__(self, count: int, shown: bool) -> None:
        form = "{percentage:3.0f}%|{bar:24}| [{elapsed}] {desc}"
        super().__init__(total=count, disable=not shown, leave=False, bar_format=form)

    def begin(self, step: str) -> None:
        if not self.disable:
            self.n += bool(self.desc)
            self.set_description_str(step)
