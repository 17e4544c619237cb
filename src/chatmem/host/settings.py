"""config.toml in the data directory. It needs pydantic, so the relay and the hook never read it."""

import os
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, StrictBool, TypeAdapter, ValidationError, WrapValidator

from chatmem.records.decoding import to_text
from chatmem.records.errors import InvalidInput

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_THREADS = min(os.cpu_count() or 1, 4)


def _must_be(wanted: str) -> WrapValidator:
    """Replaces pydantic's words for a refused value with what to write instead."""

    def check(value: object, validate: Callable[[object], object]) -> object:
        try:
            return validate(value)
        except ValidationError:
            raise ValueError(f"must be {wanted}, not {value!r}") from None

    return WrapValidator(check)


def _absolute(path: str) -> str:
    if not os.path.isabs(path):
        raise ValueError("not a full path")
    return path


_Count = Annotated[int, Field(strict=True, gt=0), _must_be("a whole number above 0")]
_Number = Annotated[float, Field(strict=True, gt=0), _must_be("a number above 0")]
_Switch = Annotated[StrictBool, _must_be("true or false")]
_Model = Annotated[str, Field(pattern="/"), _must_be("owner/model, or a folder's full path")]
_Folder = Annotated[str, AfterValidator(os.path.expanduser)]
_FullPath = Annotated[_Folder, AfterValidator(_absolute), _must_be("a folder's full path")]
_Users = Annotated[dict[str, str], _must_be('a table, such as open-webui = "sam@example.com"')]


@dataclass(frozen=True)
class Settings:
    idle_minutes: _Number = 30.0
    port: _Count = 54330
    sync_seconds: _Number = 30.0
    tool_output_kb: _Count = 64
    embedding: _Switch = True
    embedding_threads: _Count = _THREADS
    embedding_model: _Model = DEFAULT_MODEL
    # By default, notes/ in the data directory.
    notes_folder: _FullPath = ""
    notes_reminders: _Switch = True
    # The sources to capture, each with its roots.
    sources: dict[str, list[_Folder]] = field(default_factory=dict)
    # For a source that holds several people's chats, whose to capture.
    source_users: _Users = field(default_factory=dict)


# It ignores unknown keys, which a newer chatmem may have written.
_CHECKER = TypeAdapter(Settings)


def load_settings(path: str) -> Settings:
    try:
        return _CHECKER.validate_python(tomllib.loads(to_text(Path(path).read_bytes(), "strict")))
    except FileNotFoundError:
        return Settings()
    except ValidationError as error:
        problem = error.errors()[0]
        if problem["loc"][0] == "sources":
            cause = '[sources] takes lists of folders, such as codex = ["~/.codex"]'
        else:
            cause = f"{problem['loc'][0]} {problem['ctx']['error']}"
        raise InvalidInput(f"{path}: {cause}.") from None
    except (OSError, ValueError) as error:
        raise InvalidInput(f"cannot read {path}: {error}. Correct or remove the file.") from None
