"""What `select` and `mine_rules` found, in Python."""

import os
import shutil
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import ValidationError

from antsift.errors import InputError
from antsift.models.portable import PortableModel, read_model
from antsift.reports.rewriting import reworded
from antsift.results.stored import Stored, StoredSelection
from antsift.storage.files import atomic_path, is_whole, read_json, write_json
from antsift.storage.folders import REPORT_FILE, RESULT_FILE, find_result
from antsift.storage.migrations import upgrade_result
from antsift.workflows.apply import old_selections as legacy
from antsift.workflows.calling import in_python, python_errors
from antsift.workflows.rules.steps import StoredRules
from antsift.workflows.select.packing import MODEL_FILE, Packed

_KINDS: dict[str, Any] = {"selection": StoredSelection, "rules": StoredRules}
_RESTORE = "Run the command that made it again, which restores it."


@dataclass(frozen=True, repr=False)
class Result:
    """A selection or a rule list, with its held-out scores and its fitted model.

    `select`, `mine_rules` and `load` return one. A notebook displays it as the report, and `print`
    gives what the command prints.

    Attributes
    ----------
    selected : list of str
        The columns that the model uses.
    model : Model
        It predicts, explains and can be saved by itself.
    warnings : list of str
        What changes the score to expect.
    """

    stored: Stored
    #: A new selection's model and reduced table; a loaded result has its folder instead.
    packed: Packed | None = None
    folder: Path | None = field(default=None, compare=False)

    @property
    def selected(self) -> list[str]:
        return self.stored.inputs.names

    @property
    def warnings(self) -> list[str]:
        return self.to_dict()["warnings"]

    @cached_property
    def model(self) -> PortableModel:
        stored = self.stored
        if isinstance(stored, StoredRules):
            return stored.model
        if self.packed:
            return self.packed.model
        assert self.folder and isinstance(stored, StoredSelection)
        if stored.provenance is None:
            return legacy.refit(self.folder, stored)
        try:
            model = read_model(self.folder / MODEL_FILE, float("inf"))
        except InputError as error:
            raise InputError(
                f"{self.folder / MODEL_FILE} is damaged or missing. {_RESTORE}"
            ) from error
        if model.identifier != stored.provenance.model:
            raise InputError(f"{self.folder / MODEL_FILE} is another result's model. {_RESTORE}")
        return model

    def predict(self, X: Any, *, level: float | None = None) -> pd.DataFrame:
        """Predict new rows, as `antsift apply` does.

        Parameters
        ----------
        X : frame, dict, list of dicts, or path
        level : float, optional
            The share of rows that a quantity's range should cover; 0.9 by default.

        Returns
        -------
        DataFrame
            `prediction`; each `probability_CLASS`, or `prediction_low` and `prediction_high`;
            and `unfamiliar`, true for a row with an unseen category or a value out of range.
        """
        with python_errors():
            return self.model.predict(X, level=level)

    def explain(self, X: Any, *, positive: Any = None) -> pd.DataFrame:
        """Say how far each column moves each row's prediction from the average.

        Parameters
        ----------
        X : frame, dict, list of dicts, or path
        positive : class, optional
            Whose probability to explain. By default the positive class, which of two is the
            rarer; of more, each row's predicted class.

        Returns
        -------
        DataFrame
            A column for each of the model's. A row adds up to its prediction or probability less
            ``attrs["average"]``, the mean over the training rows. ``attrs["class"]`` is the class;
            where each row has its own, that is None and the average is a dict by class.
        """
        with python_errors():
            return self.model.explain(X, positive=positive)

    def to_dict(self) -> dict[str, Any]:
        """Return the facts.

        Returns
        -------
        dict
            What the command prints with `--json`, less the paths of its files.
        """
        return reworded(_printed().json_of(self.stored), in_python)

    def to_html(self) -> str:
        """Return the report.

        Returns
        -------
        str
            One page that needs no other file.
        """
        stored = type(self.stored).model_validate(
            reworded(self.stored.model_dump(exclude_unset=True), in_python)
        )
        head, opening, body = _printed().page_of(stored).partition("<body")
        # Attributes are quoted, and so pass for users' text, which stays as it is.
        return head + opening + in_python(body)

    def save(self, folder: str | Path) -> None:
        """Write the files that the command would, for `antsift.load` and `antsift apply`.

        Parameters
        ----------
        folder : str or Path
            It is made if need be. If it has a file with the name of one of the result's, such
            as `report.html`, nothing is written.
        """
        names = self._file_names()
        if taken := [name for name in names if os.path.lexists(Path(folder, name))]:
            raise InputError(
                f"{Path(folder, taken[-1])} exists already, and is never overwritten. "
                "Name another folder."
            )
        path = Path(folder, RESULT_FILE)
        if self.folder:
            for name in names:
                if (self.folder / name).is_file():
                    with atomic_path(path.with_name(name)) as partial:
                        shutil.copyfile(self.folder / name, partial)
            return
        texts = self.stored.sql_files() if isinstance(self.stored, StoredRules) else {}
        for name, text in (texts | {REPORT_FILE: _printed().page_of(self.stored)}).items():
            with atomic_path(path.with_name(name)) as partial:
                partial.write_bytes(text.encode())
        if self.packed:
            self.packed.write(path)
        else:
            write_json(path, self.stored.model_dump())

    def _file_names(self) -> list[str]:
        """Return the names of the result's own files, with the JSON last."""
        if isinstance(self.stored, StoredRules):
            return [*self.stored.sql_files(), REPORT_FILE, RESULT_FILE]
        assert isinstance(self.stored, StoredSelection)
        has_rows = self.stored.provenance is None or self.stored.reserve is not None
        rows = [legacy.TRAINING_FILE, legacy.RESERVE_FILE] if has_rows else []
        reduced = Path(self.stored.reduced).name
        return [*rows, MODEL_FILE, reduced, REPORT_FILE, RESULT_FILE]

    def __repr__(self) -> str:
        return in_python("\n".join(_printed().lines_of(self.stored)))

    def _repr_html_(self) -> str:
        # In a frame, so that the page's styles leave the notebook's alone.
        return (
            '<iframe title="antsift report" sandbox="allow-scripts" style="width: 100%; '
            f'height: 48rem; border: 0; background: white" srcdoc="{escape(self.to_html())}">'
            "</iframe>"
        )


def _printed() -> Any:
    from antsift.reports import printed  # matplotlib is slow to import, and `apply` needs none

    return printed


def load(folder: str | Path) -> Result:
    """Open a stored result of any release.

    Parameters
    ----------
    folder : str or Path
        A result's folder, or the one above it, whose newest result is taken.

    Returns
    -------
    Result
    """
    path = find_result(Path(folder))
    if path.suffix == ".json" and not is_whole(path):
        raise InputError(f"{path} is damaged. {_RESTORE}")
    content = upgrade_result(read_json(path))
    if content.get("kind") not in _KINDS or not {"columns", "target"} <= content.keys():
        raise InputError(f"{path} cannot be applied. Name a result of antsift select or rules.")
    try:
        return Result(_KINDS[content["kind"]].model_validate(content), folder=path.parent)
    except ValidationError as error:
        raise InputError(f"{path} is damaged. {_RESTORE}") from error


def load_model(file: str | Path) -> PortableModel:
    """Open a model that `antsift export` or `Model.save` wrote. No code in the file is run.

    Parameters
    ----------
    file : str or Path
        It may unpack to 512 MiB at most.

    Returns
    -------
    Model
    """
    return read_model(Path(file))
