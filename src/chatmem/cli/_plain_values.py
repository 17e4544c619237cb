"""Sparing typer the import of pydantic, which takes longer than all the rest of a command.

typer converts each flag's value with pydantic. Most need no converting, and are passed here as they
are. Any other still goes to typer, so what is refused, and in which words, is typer's decision.
"""

import os
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import typer

_LONGEST_NUMBER = 18


class _Conversion:
    """Stands in for what typer's `get_runtime_param` returns."""

    def __init__(self, parameter: Any) -> None:
        self._typers_own = parameter.get_runtime_param

    def __call__(self) -> "_Conversion":
        return self

    def coerce(self, value: Any, param: Any, ctx: Any) -> Any:
        if value is None:
            return None
        described = param.type_descriptor
        is_list = get_origin(described.annotation) is list
        items = [_plain(item, described) for item in (value if is_list else [value])]
        if None in items:
            return self._typers_own().coerce(value, param=param, ctx=ctx)
        return items if is_list else items[0]


def _plain(value: Any, described: Any) -> object:
    """None if typer must convert it."""
    kind = described.item_type
    if kind is str and isinstance(value, str):
        return value
    if kind is int and not described.is_ranged and _is_digits(str(value)):
        return int(value)
    if get_origin(kind) is Literal and value in get_args(kind):
        return value
    if kind is Path and _takes_any_path(described.parameter_info) and os.access(value, os.R_OK):
        return Path(value)
    return None


def _takes_any_path(options: Any) -> bool:
    return options.file_okay and options.dir_okay and not (options.writable or options.resolve_path)


def _is_digits(text: str) -> bool:
    return text.isascii() and text.isdecimal() and len(text) <= _LONGEST_NUMBER


def accept_plain_values(command: Any, parent: typer.Context | None = None) -> None:
    # Only with a context does a command make its --help.
    context = typer.Context(command, parent, **command.context_settings)
    for parameter in command.get_params(context):
        # An older typer has no such method, and needs no pydantic.
        if hasattr(parameter, "get_runtime_param"):
            parameter.get_runtime_param = _Conversion(parameter)
    for below in getattr(command, "commands", {}).values():
        accept_plain_values(below, context)
