"""Reading everything that is stored, to see whether it is whole."""

from collections.abc import Generator
from contextlib import suppress
from typing import NamedTuple

import psycopg

from chatmem.store.sql import QUERIES, Connection, rows


class Stored(NamedTuple):
    key: int
    home: int
    content: str
    changed: int
    vectors: int
    vectors_changed: int | None


def messages(connection: Connection) -> Generator[Stored, None, None]:
    with connection.cursor(binary=True) as cursor:
        yield from (Stored(*row) for row in cursor.stream(QUERIES["messages_to_verify"]))


def problems(connection: Connection) -> list[str]:
    """Reading a page checks its checksum."""
    rows(connection, "read_remaining_tables")
    # A shared server may not offer amcheck, or not to this user. It is never left installed.
    unavailable = (psycopg.ProgrammingError, psycopg.NotSupportedError)
    with suppress(*unavailable), connection.transaction(force_rollback=True):
        rows(connection, "add_amcheck")
        rows(connection, "check_table_indexes")
    return [f"{count:,} {rule}" for rule, count in rows(connection, "broken_rules")]


def unchanged(connection: Connection, keys: list[int], since: int) -> int:
    """How many of these messages are still stored as they were at that change."""
    return int(rows(connection, "unchanged_since", keys=keys, since=since)[0][0])
