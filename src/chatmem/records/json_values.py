"""Changing the text inside a JSON value."""

from collections.abc import Callable
from typing import Any

from chatmem.records import limits
from chatmem.records.errors import InvalidInput


def with_each_text(value: Any, change: Callable[[str], str], depth: int = 0) -> Any:
    """A copy, with `change` applied to every string in it."""
    if depth > limits.JSON_DEPTH:
        raise InvalidInput(f"it is nested more than {limits.JSON_DEPTH} levels deep. Flatten it.")
    if isinstance(value, dict):
        return {change(k): with_each_text(v, change, depth + 1) for k, v in value.items()}
    if isinstance(value, list):
        return [with_each_text(item, change, depth + 1) for item in value]
    return change(value) if isinstance(value, str) else value
