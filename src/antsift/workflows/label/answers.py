"""Collecting what was typed into the sheets of a results folder, so that no answer is lost."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from antsift.errors import InputError
from antsift.findings import Finding
from antsift.storage.files import read_json, write_json
from antsift.storage.folders import (
    PREDICTIONS_FILE,
    QUESTIONS_FILE,
    RESULT_FILE,
    RUN_FILE,
    file_hash,
)
from antsift.tables.forms import TEXT
from antsift.tables.names import match_key, match_name
from antsift.tables.parsing.labels import label_key
from antsift.tables.parsing.margins import MARGIN_CODES
from antsift.tables.parsing.missing import DeclaredMissing, split_declaration
from antsift.tables.reading import is_table_name
from antsift.workflows.label.matching import RowFinder, plain_text
from antsift.workflows.label.sheets import (
    CONFIDENCE,
    GIVEN,
    KEY,
    LABEL,
    OWN_COLUMNS,
    PREDICTED,
    ROW,
    STATUS,
    read_as_typed,
)
from antsift.workflows.label.unused import Reason, UnusedAnswer

# Checksums of what antsift wrote in the predictions, by which typing over them is noticed.
_WRITTEN = ".written.json"
_SHEET_NAMES = ("to_label", "predictions")
_UNREADABLE_SHEETS = (".ods", ".numbers", ".xlsb")


@dataclass
class Answers:
    """What the sheets hold: a label for each row's key ("" if taken back), and what went unused."""

    labels: dict[str, str] = field(default_factory=dict)
    unused: list[UnusedAnswer] = field(default_factory=list)
    notes: list[Finding] = field(default_factory=list)


def collect_answers(home: Path, table: str, target: str, reading: dict[str, Any]) -> Answers:
    """Read every sheet in `home`, the folder of result-N. Of two that disagree, the later wins."""
    collector = _Collector(home, target, RowFinder(table, target, reading), reading)
    for path in collector.edited_files():
        if not (Path(table).exists() and path.samefile(table)):
            collector.read(path)
    return collector.answers


def remember_predictions(folder: Path) -> None:
    """Store the checksums of a result's predictions, while they are as antsift wrote them."""
    if not (folder / _WRITTEN).exists() and _is_unchanged_predictions(folder / PREDICTIONS_FILE):
        write_json(folder / _WRITTEN, _checksums(folder / PREDICTIONS_FILE))


class _Collector:
    def __init__(self, home: Path, target: str, finder: RowFinder, reading: dict[str, Any]) -> None:
        self.answers = Answers()
        self._home, self._target, self._finder = home, target, finder
        named = (split_declaration(text, [target]) for text in reading.get("na_values", ()))
        self._declared = DeclaredMissing(value for _, value in named)
        self._same = str if reading.get("keep_case") else label_key
        self._places: dict[str, str] = {}

    def edited_files(self) -> list[Path]:
        """Return the files that may be sheets, oldest first, but for unchanged predictions."""
        near = [*self._home.glob("*"), *self._home.glob("[!.]*/*")]
        files = {*near, *self._home.glob("result-*/**/*"), *self._originals(QUESTIONS_FILE)}
        sheets = [
            path
            for path in files
            # Spreadsheets and macOS leave lock and metadata files beside the real ones.
            if path.is_file()
            and not path.name.startswith((".", "~$"))
            and (is_table_name(path) or path.suffix in _UNREADABLE_SHEETS or _is_named_so(path))
            and not _is_unchanged_predictions(path)
        ]
        return sorted(sheets, key=lambda p: (p.stat().st_mtime_ns, len(str(p.parent)), str(p)))

    def read(self, path: Path) -> None:
        """Take in each sheet of one file."""
        name = path.relative_to(self._home).as_posix()
        result = self._result_beside(path)
        if result.get("kind", "labels") != "labels":
            return
        # Elsewhere than in a result, a file is a sheet only if its name or its columns say so.
        expected = name.startswith("result-") or _is_named_so(path)
        target = result.get("target", self._target)
        pages, faults = _pages(path), []
        for page in pages:
            place = name if len(pages) == 1 else f"{name} [{page}]"
            try:
                sheet = read_as_typed(path, target, expected=[KEY, ROW], sheet=page)
            except InputError as error:
                faults.append(Finding.of("sheet_unreadable", place=name, error=str(error)))
                continue
            column, marked = match_name(target, sheet.columns), KEY in sheet or ROW in sheet
            if column is None and marked:
                self.answers.notes.append(Finding.of("sheet_lost_heading", target, place=place))
            elif column is None:
                faults.append(Finding.of("sheet_without_target", target, place=name))
            elif expected or marked:
                self._take(sheet, column, place, path, page)
        if expected and len(faults) == len(pages) and not _is_empty_list(path):
            self.answers.notes.append(faults[0])

    def _take(
        self, sheet: pd.DataFrame, column: str, place: str, path: Path, page: str | None
    ) -> None:
        typed = _typed_labels(sheet, column)
        if match_key(column) != match_key(self._target):
            self._list(typed, place, "other target")
            return
        for note in sheet.attrs["notes"]:
            if note.code in MARGIN_CODES:
                self.answers.notes.append(
                    Finding.of("sheet_rows_left_out", place=place, note=str(note))
                )
        for cells in self._misplaced(sheet, column):
            self._list(cells, place, "wrong column")
        declared = typed.map(lambda label: bool(label) and label in self._declared).astype(bool)
        self._list(typed[declared], place, "declared missing")
        if (typed := typed[~declared]).empty:
            return
        keys = self._finder.find(sheet, typed.index, path, page)
        self._list(typed[keys.isna()], place, "no matching row")
        for row, key in keys.dropna().items():
            self._record(key, typed[row], f"{place} row {row}")

    def _record(self, key: str, label: str, place: str) -> None:
        older = self.answers.labels.get(key)
        if older and self._same(older) != self._same(label):
            where = f"{self._places[key]}; {repr(label) if label else 'blank'} in {place}"
            self.answers.unused.append(UnusedAnswer(place=where, label=older, reason="replaced"))
        self.answers.labels[key], self._places[key] = label, place

    def _list(self, cells: pd.Series, place: str, reason: Reason) -> None:
        self.answers.unused += [
            UnusedAnswer(place=f"{place} row {row}", label=label, reason=reason)
            for row, label in cells.items()
            if label
        ]

    def _misplaced(self, sheet: pd.DataFrame, column: str) -> Iterator[pd.Series]:
        """Yield what was typed over a prediction, or into a new column beside a blank label."""
        known = [column, *OWN_COLUMNS, *self._written["columns"]]
        added = sheet.columns.drop(known, errors="ignore")
        for name in added:
            if match_name(name, self._finder.cells.columns) is None:
                yield sheet[name][sheet[column].isna()].dropna().astype(TEXT)
        if LABEL in sheet and STATUS in sheet:
            marks = _marks(sheet)
            differs = sheet[LABEL].notna() & (marks[LABEL] != plain_text(sheet[column]))
            if differs.any():
                is_known = _row_sums(marks).isin(self._written["rows"])
                is_typed_over = is_known & ~_label_sums(marks).isin(self._written["labels"])
                unwritten = ~marks[STATUS].isin([GIVEN, PREDICTED]) | is_typed_over
                yield sheet[LABEL][differs & unwritten].astype(TEXT)

    @cached_property
    def _written(self) -> dict[str, list[Any]]:
        """The `_checksums` of every result's predictions together."""
        written: dict[str, list[Any]] = {"columns": [], "rows": [], "labels": []}
        for path in [*self._home.glob(f"result-*/{_WRITTEN}"), *self._originals(PREDICTIONS_FILE)]:
            # They only sharpen a warning, so a damaged one is no reason to stop.
            with suppress(ValueError, KeyError):
                sums = read_json(path) if path.name == _WRITTEN else _checksums(path)
                for name, values in written.items():
                    values += sums[name]
        return written

    def _originals(self, name: str) -> list[Path]:
        """Return the sheets in the catalog that `kedro run`, or an earlier release, kept."""
        return sorted(self._home.glob(f"data/08_reporting/*/label/{name}/*/{name}"))

    def _result_beside(self, path: Path) -> dict[str, Any]:
        try:
            return read_json(path.with_name(RESULT_FILE))
        except InputError:
            return {}


def _typed_labels(sheet: pd.DataFrame, column: str) -> pd.Series:
    """Return the target's cells that differ from what was written there; "" if blanked."""
    labels = sheet[column].astype(TEXT).fillna("")
    own = sheet.reindex(columns=[LABEL, STATUS]).astype(TEXT).fillna("")
    return labels[labels != own[LABEL].where(own[STATUS] == GIVEN, "")]


def _marks(sheet: pd.DataFrame) -> pd.DataFrame:
    own = sheet.reindex(columns=[KEY, STATUS, CONFIDENCE, LABEL])
    return pd.DataFrame({name: plain_text(column) for name, column in own.items()})


def _row_sums(marks: pd.DataFrame) -> pd.Series:
    return _label_sums(marks.drop(columns=LABEL))


def _label_sums(marks: pd.DataFrame) -> pd.Series:
    # Halved, so that JSON gives them back as signed integers.
    return (pd.util.hash_pandas_object(marks.astype(object), index=False) // 2).astype("int64")


def _checksums(predictions: Path) -> dict[str, list[Any]]:
    """Return a sheet's columns, and a number for each row's marks without and with its label."""
    columns = pd.read_csv(predictions, nrows=0).columns.tolist()
    own = [name for name in columns if name in OWN_COLUMNS]
    marks = _marks(pd.read_csv(predictions, usecols=own, dtype=TEXT, keep_default_na=False))
    return {
        "columns": columns,
        "rows": _row_sums(marks).tolist(),
        "labels": _label_sums(marks).tolist(),
    }


def _is_unchanged_predictions(path: Path) -> bool:
    try:
        written = read_json(path.with_name(RUN_FILE)).get("files", {})
    except InputError:
        return False
    return file_hash(path) == written.get(PREDICTIONS_FILE)


def _is_named_so(path: Path) -> bool:
    return any(name in path.name.lower() for name in _SHEET_NAMES)


def _is_empty_list(path: Path) -> bool:
    """A run with nothing left to ask writes a header alone, which the reader refuses."""
    return path.suffix == ".csv" and len(path.read_bytes().splitlines()) < 2


def _pages(path: Path) -> list[str | None]:
    """Return the names of a workbook's sheets, or None alone for any other file."""
    if path.suffix.lower() in (".xlsx", ".xlsm", ".xls"):
        # The reader says what is wrong with a damaged workbook.
        with suppress(Exception), pd.ExcelFile(path) as book:
            return list(book.sheet_names)
    return [None]
