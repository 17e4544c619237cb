"""Getters for records in which any field may be missing, null or of another type."""

from typing import Any

_MOST_DIGITS = 18


def text_of(value: object) -> str:
    return value if isinstance(value, str) else ""


def keyword(value: object) -> str:
    """A word that a format fixes, such as a role, in whatever letter case it was saved."""
    return value.strip().lower() if isinstance(value, str) else ""


def whole_number(value: object) -> int | None:
    """Also of 12.0 and "12", as a tool that rewrote the file may have saved it."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, str) and value.isdecimal() and len(value) <= _MOST_DIGITS:
        return int(value)
    return value if type(value) is int else None


def object_of(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def list_of(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def one_or_many(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def objects_in(value: object) -> list[dict[str, Any]]:
    return [item for item in list_of(value) if isinstance(item, dict)]


def at(value: object, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
