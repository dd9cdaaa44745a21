"""A table between its reading and its parsing."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from antsift.tables.formats.context import Column, Columns, ReadingContext
from antsift.tables.forms import TEXT, ColumnForm, Conventions
from antsift.tables.names import match_key
from antsift.tables.parsing.columns import ColumnParser
from antsift.tables.parsing.missing import DeclaredMissing
from antsift.tables.parsing.na_label import NA, restore_na_labels

#: Some columns' names, or a test of a name.
Names = Collection[str] | Callable[[str], bool]
_COLUMNS_AT_ONCE = 128
_MOST_ROWS_COPIED = 50_000


@dataclass
class RawTable:
    """A file's columns as it holds them, and the parser that will type them."""

    columns: Columns
    parser: ColumnParser
    na_values: dict[str, list[str]] = field(default_factory=dict)  # declared for one column each

    @property
    def context(self) -> ReadingContext:
        return self.parser.context

    @property
    def conventions(self) -> Conventions:
        """What holds for the whole file, as far as it has been parsed."""
        context, forms = self.context, self.context.forms
        orders = (form["date_order"] for form in forms.values() if "date_order" in form)
        found = {
            "date_order": next(orders, context.date_order),
            "na_values": self.parser.declared.values,
            "encoding": context.code_page,
            "declared": {name: f["declared"] for name, f in forms.items() if "declared" in f},
        }
        named = ("decimal", "header", "header_row", "transpose")
        return Conventions.model_validate({key: getattr(context, key) for key in named} | found)

    def form(self, name: str) -> ColumnForm:
        form = ColumnForm(**self.context.forms.get(name, {}))
        # A column's own code holds for new rows, even if no cell here has it.
        form.missing += [code for code in self.na_values.get(name, ()) if code not in form.missing]
        return form

    def parser_of(self, name: str) -> ColumnParser:
        """Return the parser that knows a column's own missing values too."""
        if name not in self.na_values:
            return self.parser
        declared = DeclaredMissing([*self.parser.declared.values, *self.na_values[name]])
        return replace(self.parser, declared=declared)

    def parse(self, target: str | None = None, text_columns: Names = ()) -> pd.DataFrame:
        """Return the typed table, and let go of the cells.

        `text_columns` stay text whatever they look like. Declared missing values apply to none
        of them but the `target`.
        """
        as_text = self._named(text_columns)
        verbatim = replace(self.parser, declared=DeclaredMissing())
        special = {*as_text, *self.conventions.declared, *self.na_values}
        parsed, na_rows = {}, {}
        for name, cells, numbers in self._take_columns(special):
            is_verbatim = name in as_text and match_key(name) != match_key(target or "")
            parser = verbatim if is_verbatim else self.parser_of(name)
            if numbers is not None:
                parsed[name] = parser.reviewed(name, cells, numbers, None)
                continue
            parsed[name] = parser.parse(name, cells, name in as_text)
            has_na = NA in self.context.forms[name].get("missing", ())
            if has_na and parsed[name].dtype == TEXT and NA not in parser.declared:
                na_rows[name] = (pd.Series(cells, dtype=TEXT).str.strip() == NA).to_numpy()
        restore_na_labels(parsed, na_rows, self.context)
        # Copying gathers the columns into blocks, which makes a wide table quick to work on.
        return pd.DataFrame(parsed, copy=len(self.context.rows) < _MOST_ROWS_COPIED)

    def _named(self, names: Names) -> set[str]:
        if callable(names):
            return set(filter(names, self.columns))
        keys = set(map(match_key, names))
        return {name for name in self.columns if keys and match_key(name) in keys}

    def _take_columns(self, special: set[str]) -> Iterator[tuple[str, Column, np.ndarray | None]]:
        """Remove each column in turn, and yield its name, its cells and perhaps its numbers.

        A wide table's bare numbers are converted many columns at once, but for the `special` ones.
        """
        names = list(self.columns)
        is_wide = len(names) > len(self.context.rows)
        step = _COLUMNS_AT_ONCE if is_wide else 1
        for start in range(0, len(names), step):
            batch = {name: self.columns.pop(name) for name in names[start : start + step]}
            ordinary = {name: cells for name, cells in batch.items() if name not in special}
            numbers = self.parser.bare_numbers(ordinary) if is_wide else {}
            for name, cells in batch.items():
                yield name, cells, numbers.get(name)
