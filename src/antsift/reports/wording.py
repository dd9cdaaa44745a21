"""Findings in words, with each option written as its reader would type it.

The modules of `reports.messages` map each code to a template, or to a function that takes the
finding and its values. A template is a format string over the values, `columns` and the first
`column`, with these additions:

=========================  =======================  ====================
Field                      In a terminal            In Python
=========================  =======================  ====================
``{--keep}``               ``--keep``               ``keep=``
``{--task:count}``         ``--task count``         ``task='count'``
``{rows:# row}``           3 rows                   3 rows
``{columns:list}``         'a' and 'b'              'a' and 'b'
=========================  =======================  ====================
"""

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib import import_module
from string import Formatter
from typing import Any

from antsift.findings import Finding
from antsift.reports import messages
from antsift.reports.options import option
from antsift.tables.names import counted, listing

Wording = dict[str, str | Callable[..., str]]


def words(finding: Finding) -> str:
    """Return a finding's sentence or two."""
    wording = _catalogue()[finding.code]
    if callable(wording):
        return wording(finding, **finding.values)
    about = {"columns": finding.columns, "column": next(iter(finding.columns), None)}
    return fill(wording, **about | finding.values)


def fill(template: str, /, **values: Any) -> str:
    """Return a template with its fields filled in."""
    return _Templates().vformat(template, (), values)


class _Option(str):
    """The name of an option, as a template's field."""


class _Templates(Formatter):
    def get_value(self, key: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        return _Option(key[2:].replace("-", "_")) if key.startswith("--") else kwargs[key]

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, _Option):
            return option(value, format_spec or None)
        if format_spec.startswith("# "):
            return counted(value, format_spec[2:])
        if format_spec.startswith("list"):
            return listing(value, int(format_spec[4:] or 3))
        return format(value, format_spec)


@cache
def _catalogue() -> Wording:
    modules = pkgutil.iter_modules(messages.__path__, f"{messages.__name__}.")
    return {
        code: wording
        for module in modules
        for code, wording in import_module(module.name).WORDING.items()
    }
