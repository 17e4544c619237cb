"""TOML, edited so that comments and layout stay."""

import copy
import tomllib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from chatmem.host.clients.document import Document, Place


class TomlDocument(Document):
    def __init__(self, text: str) -> None:
        self.text = text
        try:
            self._values = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise ValueError(f"it is not valid TOML: {error}") from None

    def _put(self, place: Place, value: object) -> None:
        def put(parent: Any, inline: bool) -> None:
            parent[place[-1]] = _inline(value) if inline else value

        self._change(place, put)

    def _delete(self, place: Place) -> None:
        self._change(place, lambda parent, _: parent.__delitem__(place[-1]))

    def _change(self, place: Place, change: Callable[[Any, bool], None]) -> None:
        """In some layouts a new table would swallow its neighbours, so the result is checked."""
        wanted = copy.deepcopy(self._values)
        change(_parent(wanted, place), False)
        for inline in (False, True):
            with suppress(TOMLKitError, ValueError):
                tree = tomlkit.parse(self.text)
                change(_parent(tree, place), inline)
                text = tomlkit.dumps(tree)
                values = tomllib.loads(text)
                if _without_empty_tables(values) == _without_empty_tables(wanted):
                    self.text, self._values = text, values
                    return
        raise ValueError(f"{place[0]} is laid out in a way that chatmem cannot edit safely")


def _parent(tree: Any, place: Place) -> Any:
    for step in place[:-1]:
        tree = tree[step]
    return tree


def _inline(value: object) -> object:
    if not isinstance(value, dict):
        return value
    table: InlineTable = tomlkit.inline_table()
    table.update({key: _inline(item) for key, item in value.items()})
    return table


def _without_empty_tables(table: dict[str, Any]) -> dict[str, Any]:
    """A table that was never spelled out goes with its last member."""
    pruned = {
        key: _without_empty_tables(item) if isinstance(item, dict) else item
        for key, item in table.items()
    }
    return {key: item for key, item in pruned.items() if item != {}}
