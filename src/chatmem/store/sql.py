"""The named queries. Each is in the .sql file beside the module that runs it."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import psycopg

Connection = psycopg.Connection[tuple[Any, ...]]
_PACKAGE = Path(__file__).parents[1]
_HOLD_NO_QUERIES = ("migrations", "static", "__pycache__")


def _load() -> dict[str, str]:
    found = []
    for folder, below, names in os.walk(_PACKAGE):
        below[:] = [name for name in below if name not in _HOLD_NO_QUERIES]
        found += [Path(folder, name) for name in names if name.endswith(".sql")]
    text = "\n".join(file.read_text(encoding="utf-8") for file in found)
    _, *parts = re.split(r"^-- name: (\w+)\n", text, flags=re.MULTILINE)
    named: dict[str, str] = {}
    for name, query in zip(parts[::2], parts[1::2], strict=True):
        if name in named:
            raise ValueError(f"two queries are named {name}. Rename one.")
        named[name] = query

    def whole(name: str) -> str:
        """With each {name} replaced by that query."""
        return re.sub(r"\{(\w+)\}", lambda included: whole(included[1]), named[name])

    return {name: whole(name) for name in named}


QUERIES = _load()


def rows(connection: Connection, query: str, /, **parameters: object) -> list[tuple[Any, ...]]:
    cursor = connection.execute(QUERIES[query], parameters, binary=True)
    return cursor.fetchall() if cursor.rownumber is not None else []


def mappings(connection: Connection, query: str, /, **parameters: object) -> list[dict[str, Any]]:
    with connection.cursor(row_factory=psycopg.rows.dict_row, binary=True) as cursor:
        return cursor.execute(QUERIES[query], parameters).fetchall()


def column(connection: Connection, query: str, /, **parameters: object) -> list[Any]:
    return [row[0] for row in rows(connection, query, **parameters)]


def value(connection: Connection, query: str, /, **parameters: object) -> Any:
    return rows(connection, query, **parameters)[0][0]


def as_array(numbers: Iterable[int]) -> str:
    """For a query that must be quick: psycopg can take longer over a list than Postgres does."""
    return f"{{{','.join(map(str, numbers))}}}"
