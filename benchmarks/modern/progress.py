"""Finished measurements, kept on disk so that a long run can be taken up again."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.modern.protocol import Fold, boosting_skill
from benchmarks.timing import cpu_seconds


@dataclass(frozen=True)
class Progress:
    """The measurements of one fold, in a folder."""

    folder: Path
    fold: Fold

    def once(self, name: str, measure: Callable[[], Any]) -> Any:
        """Return what `measure` gives, as JSON values, running it only if it is not stored."""
        path = self.folder / f"{self.fold.table}-{self.fold.number}" / f"{name}.json"
        if not path.is_file():
            text = json.dumps(measure(), default=lambda value: value.tolist())
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return json.loads(path.read_text())

    def selection(self, name: str, select: Callable[..., Any]) -> tuple[list[int], float]:
        """Return the columns that `select` takes from the training rows, and its CPU seconds."""
        return self.once(name, lambda: cpu_seconds(lambda: select(*self.fold.training)))

    def skill(self, columns: Any, judge: Callable[..., float] = boosting_skill) -> float:
        """Return the judge's skill on these columns."""
        columns = np.sort(columns)
        digest = hashlib.sha256(str(columns.tolist()).encode()).hexdigest()[:16]
        return self.once(f"{judge.__name__}-{digest}", lambda: judge(self.fold, columns))
