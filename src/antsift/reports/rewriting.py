"""Messages for Python. They are written for the terminal, and name an option by its flag."""

import re
import shlex
from collections.abc import Collection
from typing import Any

# Users' text, a whole command line, or a flag with what may be its value.
_PARTS = re.compile(
    r"""(?<!\w)'[^']*'(?!\w)|"[^"]*"|antsift \w+ --[a-z-]+"""
    r"""|(?<![\w-])--(?P<flag>[a-z]+(?:-[a-z]+)*)(?: (?P<value>'[^']*'|[^\s,;:<]*[^\s,;:.<)]))?"""
)
# A word after a flag is its value, unless it is one of these that carry the sentence on.
_PROSE = {"a", "and", "as", "brings", "declares", "for", "from", "has", "if", "in", "is", "keeps"}
_PROSE |= {"mark", "must", "names", "need", "of", "omits", "on", "one", "or", "out", "overrides"}
_PROSE |= {"picks", "the", "to", "uses", "with"}


def for_python(text: str, options: Collection[str], switches: Collection[str]) -> str:
    """Write `--max-rows 500` as `max_rows=500`, for flags among the `options` or `switches`."""

    def written(found: re.Match[str]) -> str:
        name, value = (found["flag"] or "").replace("-", "_"), found["value"]
        rest = f" {value}" if value else ""
        if name in switches:
            return f"{name}=True{rest}"
        if name not in options:
            return found[0]
        if not value or value in _PROSE:
            return f"{name}={rest}"
        if value.isupper() or re.fullmatch(r"-?[\d.]+", value):
            return f"{name}={value}"
        return f"{name}={(shlex.split(value)[0] if value[0] == value[-1] == chr(39) else value)!r}"

    return _PARTS.sub(written, text)


def reworded(content: Any, reword: Any) -> Any:
    """Return JSON values with `reword` applied to every message among them."""

    def walk(value: Any, is_message: bool) -> Any:
        if isinstance(value, dict):
            return {
                key: walk(each, is_message or key in ("warnings", "notes", "ignored"))
                for key, each in value.items()
            }
        if isinstance(value, list):
            return [walk(each, is_message) for each in value]
        return reword(value) if is_message and isinstance(value, str) else value

    return walk(content, False)
