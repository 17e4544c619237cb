"""config.toml in the data directory."""

import json
import os
import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path

from chatmem.records.errors import InvalidInput

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class Settings:
    idle_minutes: float = 30.0
    tool_output_kb: int = 64
    embedding_threads: int = min(os.cpu_count() or 1, 4)
    embedding_model: str = DEFAULT_MODEL
    # The sources to capture, each with its roots.
    sources: dict[str, list[str]] = field(default_factory=dict)


def load_settings(path: str) -> Settings:
    try:
        raw = Path(path).read_bytes()
        given = tomllib.loads(raw.decode(json.detect_encoding(raw)))
    except FileNotFoundError:
        return Settings()
    except (OSError, ValueError) as error:
        raise InvalidInput(f"cannot read {path}: {error}. Correct or remove the file.") from None
    # Unknown keys are left alone: a newer chatmem may have written them.
    chosen = {each.name: given[each.name] for each in fields(Settings) if each.name in given}
    sources = _sources(path, chosen.pop("sources", {}))
    model = chosen.pop("embedding_model", DEFAULT_MODEL)
    if not isinstance(model, str) or "/" not in model:
        raise InvalidInput(f"{path}: embedding_model must be owner/model, or a folder's full path.")
    for name, value in chosen.items():
        fractional = isinstance(getattr(Settings, name), float)
        if type(value) not in ((int, float) if fractional else (int,)) or not value > 0:
            kind = "a number" if fractional else "a whole number"
            raise InvalidInput(f"{path}: {name} must be {kind} above 0, not {value!r}.")
    return Settings(**chosen, embedding_model=model, sources=sources)


def _sources(path: str, table: object) -> dict[str, list[str]]:
    if isinstance(table, dict) and all(
        isinstance(roots, list) and all(isinstance(root, str) for root in roots)
        for roots in table.values()
    ):
        return {name: list(map(os.path.expanduser, roots)) for name, roots in table.items()}
    raise InvalidInput(f'{path}: [sources] takes lists of folders, such as codex = ["~/.codex"].')
