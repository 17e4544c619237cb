"""The named queries in queries/*.sql."""

import re
from importlib.resources import files
from typing import Any

import psycopg

Connection = psycopg.Connection[tuple[Any, ...]]


def _load() -> dict[str, str]:
    found = (files(__package__) / "queries").iterdir()
    text = "\n".join(file.read_text(encoding="utf-8") for file in found)
    _, *parts = re.split(r"^-- name: (\w+)\n", text, flags=re.MULTILINE)
    named = dict(zip(parts[::2], parts[1::2], strict=True))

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


def value(connection: Connection, query: str, /, **parameters: object) -> Any:
    return rows(connection, query, **parameters)[0][0]
