"""A directory of stores and results, so that a long benchmark can be resumed."""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")


class Workspace:
    def __init__(self, path: Path) -> None:
        self.path = path
        (path / "results").mkdir(parents=True, exist_ok=True)

    def empty_folder(self, name: str) -> Path:
        """Without what an interrupted run left."""
        shutil.rmtree(folder := self.path / name, ignore_errors=True)
        folder.mkdir()
        return folder

    def once(self, name: str, measure: Callable[[], object]) -> Any:
        """The saved result of this step. Delete its file to measure it again."""
        if not self._file(name).exists():
            print(f"Running {name}", file=sys.stderr)
            self.save(name, measure())
        return json.loads(self._file(name).read_bytes())

    def save(self, name: str, result: T) -> T:
        self._file(name).write_text(json.dumps(result, indent=1))
        return result

    def forget(self, name: str) -> None:
        self._file(name).unlink(missing_ok=True)

    def _file(self, name: str) -> Path:
        return self.path / "results" / f"{name}.json"


@contextmanager
def workspace(keep: Path | None) -> Iterator[Workspace]:
    with ExitStack() as resources:
        path = keep or Path(resources.enter_context(tempfile.TemporaryDirectory()))
        if not (keep and keep.exists()):
            path.mkdir(parents=True, exist_ok=True)
            # Under root, Postgres has its own account, which has to pass through.
            os.chmod(path, 0o711)
        yield Workspace(path.resolve())
