"""Bringing a database up to the newest numbered file in migrations/."""

from importlib.resources import files

from chatmem.records.errors import Unavailable
from chatmem.store.sql import Connection, rows, value


def migrate(connection: Connection) -> None:
    """Apply what is missing in one transaction, so an interrupted run changes nothing."""
    scripts = {int(file.name[:4]): file for file in (files(__package__) / "migrations").iterdir()}
    with connection.transaction():
        rows(connection, "take_write_turn")
        rows(connection, "create_migration_table")
        applied = value(connection, "last_migration")
        if applied > max(scripts):
            raise Unavailable(
                f"this data was written by a newer chatmem (format {applied}; this one reads up "
                f"to {max(scripts)}). It was left as it is. Upgrade chatmem."
            )
        for number in sorted(scripts):
            if number > applied:
                connection.execute(scripts[number].read_bytes())
                rows(connection, "record_migration", number=number)
