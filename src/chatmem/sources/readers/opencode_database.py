"""opencode.db, from version 1.2 on. It also holds credentials: only chat tables are read."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from chatmem.records.chat import Chat
from chatmem.records.times import time_or_none
from chatmem.sources.changed_chats import Outline, read_changed
from chatmem.sources.documents import embedded_object, parse_object
from chatmem.sources.fields import at, objects_in
from chatmem.sources.reader import Skipped
from chatmem.sources.readers.opencode_session import Entry, Session, read_session
from chatmem.sources.sqlite import Database, Row
from chatmem.sources.turns import milliseconds

_SESSION_COLUMNS = ("id", "title", "directory", "parent_id", "time_created", "time_updated")
_MESSAGES_AT_ONCE = 50


class _Generation(NamedTuple):
    sessions: str
    messages: str
    order: str
    # A table of its own for the parts, where the messages do not hold them.
    parts: str | None

    @property
    def tables(self) -> set[str]:
        return {self.sessions, self.messages, self.parts or self.messages}


_GENERATIONS = (
    _Generation("session", "message", "time_created, id", "part"),
    _Generation("session_v2", "session_message", "seq, id", None),
)


def generations(database: Database) -> list[_Generation]:
    tables = database.tables()
    return [
        generation
        for generation in _GENERATIONS
        if generation.tables <= tables
        and {"session_id", "time_created", "data"} <= database.columns(generation.messages)
    ]


def read(database: Database, state: dict[str, Any], modified: datetime) -> Iterator[Chat | Skipped]:
    for generation in generations(database):
        tables = _Tables(database, generation, modified)
        notes = state.setdefault(generation.sessions, {})
        yield from read_changed(notes, tables.outlines(), tables.checksum, tables.read)


class _Tables:
    def __init__(self, database: Database, generation: _Generation, modified: datetime) -> None:
        self._database = database
        self._generation = generation
        self._modified = modified
        columns = ", ".join(sorted(database.columns(generation.sessions) & {*_SESSION_COLUMNS}))
        self._sessions = {
            str(row["id"]): Session(str(row["id"]), *map(row.get, _SESSION_COLUMNS[1:]))
            for row in database.rows(f"SELECT {columns} FROM {generation.sessions}")
        }
        # Each table of content, joined to the messages "m" that say whose it is.
        self._contents = [(generation.messages, "m", f"{generation.messages} m")]
        if parts := generation.parts:
            joined = f"{generation.messages} m JOIN {parts} p ON p.message_id = m.id"
            self._contents.append((parts, "p", joined))

    def outlines(self) -> list[Outline]:
        """A session's own time can lag behind its rows, so the rows are counted."""
        totals: dict[str, list[Row]] = defaultdict(list)
        for table, alias, source in self._contents:
            timed = "time_updated" in self._database.columns(table)
            change = f"{alias}.time_updated" if timed else f"length({alias}.data)"
            query = f"""
                SELECT m.session_id, count(*), total({change}), max(m.time_created) AS newest
                FROM {source} WHERE m.session_id IN ({{keys}}) GROUP BY m.session_id"""
            for row in self._database.rows_among(query, list(self._sessions)):
                totals[str(row["session_id"])].append(row)
        return [
            Outline(key, (session, totals[key]), _time(totals[key][0]["newest"]))
            for key, session in self._sessions.items()
            if totals[key]
        ]

    def checksum(self, session_id: str) -> object:
        queries = (
            f"SELECT total(checksum(CAST({alias}.data AS BLOB))) FROM {source} "
            "WHERE m.session_id = ?"
            for _, alias, source in self._contents
        )
        return [self._database.rows(query, session_id) for query in queries]

    def read(self, session_id: str) -> Iterator[Chat | Skipped]:
        session = self._sessions[session_id]
        return read_session(session, self._entries(session), self._modified)

    def _entries(self, session: Session) -> Iterator[Entry | Skipped]:
        table, order = self._generation.messages, self._generation.order
        query = f"SELECT id FROM {table} WHERE session_id = ? ORDER BY {order}"
        ids = [row["id"] for row in self._database.rows(query, session.id)]
        for start in range(0, len(ids), _MESSAGES_AT_ONCE):
            batch = ids[start : start + _MESSAGES_AT_ONCE]
            query = f"SELECT * FROM {table} WHERE id IN ({{keys}}) ORDER BY {order}"
            rows = list(self._database.rows_among(query, batch))
            parts, originals = self._parts(batch), self._originals(session, rows)
            for row in rows:
                details = parse_object(row["data"], f"message {str(row['id'])[:40]}")
                own = parts[row["id"]]
                yield from (each for each in (details, *own) if isinstance(each, Skipped))
                if isinstance(details, dict):
                    role = row.get("type") or details.get("role")
                    message_id = originals.get((row["time_created"], str(role)), row["id"])
                    held = objects_in(own) if self._generation.parts else _inline_parts(details)
                    yield Entry(str(message_id), role, row["time_created"], details, held)

    def _parts(self, message_ids: list[Any]) -> dict[object, list[dict[str, Any] | Skipped]]:
        parts: dict[object, list[dict[str, Any] | Skipped]] = defaultdict(list)
        if table := self._generation.parts:
            query = f"SELECT id, message_id, data FROM {table} WHERE message_id IN ({{keys}})"
            for row in self._database.rows_among(f"{query} ORDER BY id", message_ids):
                where = f"part {str(row['id'])[:40]}"
                parts[row["message_id"]].append(parse_object(row["data"], where))
        return parts

    def _originals(self, session: Session, rows: list[Row]) -> dict[tuple[object, str], object]:
        """A fork copies messages under new ids. They keep their times, which precede the fork."""
        times = [row["time_created"] for row in rows]
        query = f"""
            SELECT m.* FROM {self._generation.messages} m
            JOIN {self._generation.sessions} s ON s.id = m.session_id
            WHERE m.time_created IN ({{keys}}) AND m.time_created >= s.time_created"""
        copied = [time for time in times if 0 < _time(time) < _time(session.created)]
        found: dict[tuple[object, str], list[object]] = defaultdict(list)
        for row in self._database.rows_among(query, copied):
            role = row.get("type") or embedded_object(row["data"]).get("role")
            found[row["time_created"], str(role)].append(row["id"])
        return {key: ids[0] for key, ids in found.items() if len(ids) == 1}


def _time(value: object) -> int:
    return milliseconds(time_or_none(value))


def _inline_parts(details: dict[str, Any]) -> list[dict[str, Any]]:
    content = details.get("content")
    return objects_in(content) or [{"type": "text", "text": at(details, "text") or content or ""}]
