"""config.toml in the data directory. The relay and the hook never read it."""

import os
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, NamedTuple, get_args

from chatmem.records.decoding import to_text
from chatmem.records.errors import InvalidInput

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_THREADS = min(os.cpu_count() or 1, 4)


class _Rule(NamedTuple):
    """What a setting takes. Not pydantic's, whose import would hold up commands and the daemon."""

    # Follows the setting's name in an error, with {} for the value.
    complaint: str
    accepts: Callable[[Any], bool]
    convert: Callable[[Any], object] = lambda value: value


def _must_be(wanted: str) -> str:
    return f"must be {wanted}, not {{!r}}"


def _is_full_path(value: object) -> bool:
    return isinstance(value, str) and os.path.isabs(os.path.expanduser(value))


def _is_text_table(value: object) -> bool:
    return isinstance(value, dict) and all(isinstance(each, str) for each in value.values())


def _is_folder_table(value: object) -> bool:
    if not (isinstance(value, dict) and all(isinstance(each, list) for each in value.values())):
        return False
    return all(isinstance(folder, str) for folders in value.values() for folder in folders)


def _with_whole_folders(table: dict[str, list[str]]) -> dict[str, list[str]]:
    return {name: list(map(os.path.expanduser, folders)) for name, folders in table.items()}


_Count = Annotated[
    int, _Rule(_must_be("a whole number above 0"), lambda value: type(value) is int and value > 0)
]
_Number = Annotated[
    float,
    _Rule(_must_be("a number above 0"), lambda value: type(value) in (int, float) and value > 0),
]
_Switch = Annotated[bool, _Rule(_must_be("true or false"), lambda value: isinstance(value, bool))]
_Model = Annotated[
    str,
    _Rule(
        _must_be("owner/model, or a folder's full path"),
        lambda value: isinstance(value, str) and "/" in value,
    ),
]
_FullPath = Annotated[
    str, _Rule(_must_be("a folder's full path"), _is_full_path, os.path.expanduser)
]
_Users = Annotated[
    dict[str, str],
    _Rule(_must_be('a table, such as open-webui = "sam@example.com"'), _is_text_table),
]
_Sources = Annotated[
    dict[str, list[str]],
    _Rule(
        'takes lists of folders, such as codex = ["~/.codex"]',
        _is_folder_table,
        _with_whole_folders,
    ),
]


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
    sources: _Sources = field(default_factory=dict)
    # For a source that holds several people's chats, whose to capture.
    source_users: _Users = field(default_factory=dict)


def load_settings(path: str) -> Settings:
    """Unknown keys are ignored, since a newer chatmem may have written them."""
    try:
        given = tomllib.loads(to_text(Path(path).read_bytes(), "strict"))
    except FileNotFoundError:
        return Settings()
    except (OSError, ValueError) as error:
        raise InvalidInput(f"cannot read {path}: {error}. Correct or remove the file.") from None
    chosen = {}
    for setting in fields(Settings):
        if setting.name in given:
            _, rule = get_args(setting.type)
            value = given[setting.name]
            if not rule.accepts(value):
                name = "[sources]" if setting.name == "sources" else setting.name
                raise InvalidInput(f"{path}: {name} {rule.complaint.format(value)}.")
            chosen[setting.name] = rule.convert(value)
    return Settings(**chosen)
