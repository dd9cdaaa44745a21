"""Opening the `result.json` of a selection or a rule list."""

from pathlib import Path

from pydantic import ValidationError

from antsift.errors import InputError
from antsift.results.rules import StoredRules
from antsift.results.stored import Stored, StoredSelection
from antsift.storage.files import is_whole, read_json
from antsift.storage.migrations import upgrade_result

_KINDS: dict[str, type[Stored]] = {"selection": StoredSelection, "rules": StoredRules}


def read_result(path: Path) -> Stored:
    """Return the result that any release stored at `path`."""
    damaged = InputError(
        f"{path} is damaged. Run the command that made it again, which restores it."
    )
    if path.suffix == ".json" and not is_whole(path):
        raise damaged
    content = upgrade_result(read_json(path))
    if content.get("kind") not in _KINDS or not {"columns", "target"} <= content.keys():
        raise InputError(f"{path} cannot be applied. Name a result of antsift select or rules.")
    try:
        return _KINDS[content["kind"]].model_validate(content)
    except ValidationError as error:
        raise damaged from error
