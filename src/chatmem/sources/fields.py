"""Getters for records in which any field may be missing, null or of another type."""

import json
from typing import Any


def text_of(value: object) -> str:
    return value if isinstance(value, str) else ""


def keyword(value: object) -> str:
    """A word that a format fixes, such as a role, in whatever letter case it was saved."""
    return text_of(value).strip().lower()


def object_of(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def list_of(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def objects_in(value: object) -> list[dict[str, Any]]:
    return [item for item in list_of(value) if isinstance(item, dict)]


def at(value: object, *keys: str) -> Any:
    for key in keys:
        value = object_of(value).get(key)
    return value


def joined_text(content: object) -> str:
    """A string, or the text blocks of a list. Images and reasoning are left out."""
    if isinstance(content, str):
        return content
    blocks = [block for block in objects_in(content) if block.get("type") in ("text", None)]
    return "\n\n".join(filter(None, (text_of(block.get("text")) for block in blocks)))


def tool_call_text(name: object, arguments: object) -> str:
    """A call with its strings unescaped, so that commands and code can be found as typed."""
    if not isinstance(arguments, dict):
        return f"{text_of(name)}\n{_as_typed(arguments or '')}".strip()
    named = (f"{key}: {_as_typed(value)}" for key, value in arguments.items())
    return "\n".join([text_of(name), *named]).strip()


def _as_typed(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
