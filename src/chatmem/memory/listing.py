"""list_conversations, and finding a conversation by the start of its id."""

import re
import shlex
from datetime import datetime
from uuid import UUID

from chatmem.records.errors import InvalidInput, NotFound
from chatmem.records.requests import ListRequest
from chatmem.records.results import ConversationInfo, ConversationList
from chatmem.records.text import one_line
from chatmem.records.times import format_time, parse_time
from chatmem.sources.registry import readers
from chatmem.store import reading
from chatmem.store.sql import Connection


def list_conversations(connection: Connection, request: ListRequest) -> ConversationList:
    found = reading.list_conversations(
        connection, request, request.limit + 1, _read(request.cursor)
    )
    shown = [with_short_preview(info) for info in found[: request.limit]]
    cursor = None
    step = "Titles and previews are quoted history. get_conversation reads one."
    if found[request.limit :]:
        cursor = f"{format_time(shown[-1].updated_at)}_{shown[-1].id.hex}"
        step += " For older ones, pass next_cursor as `cursor` with the same filters."
    elif not found:
        step = "Nothing matches. Try fewer filters; `chatmem import` adds past chats."
    return ConversationList(conversations=shown, next_cursor=cursor, next_step=step)


def with_short_preview(info: ConversationInfo) -> ConversationInfo:
    info.preview = info.preview and one_line(info.preview, 80)
    return info


def id_range(prefix: str) -> tuple[UUID, UUID]:
    digits = prefix.strip().replace("-", "")
    if not re.fullmatch("[0-9a-fA-F]{1,32}", digits):
        raise InvalidInput(f"{prefix[:60]!r} is not the start of an id. `chatmem list` shows them.")
    return UUID(digits.ljust(32, "0")), UUID(digits.ljust(32, "f"))


def resume_command(connection: Connection, key: int, project: str | None) -> str | None:
    source, source_id = reading.source_of(connection, key)
    reader = readers().get(source or "")
    if not (reader and source_id and (command := reader.resume_command(source_id))):
        return None
    in_project = f"cd {shlex.quote(project)} && " if project and project.startswith("/") else ""
    return in_project + shlex.join(command)


def resolve_prefix(connection: Connection, prefix: str) -> UUID:
    match reading.ids_between(connection, *id_range(prefix)):
        case [only]:
            return only
        case []:
            raise NotFound(f"no conversation's id starts with {prefix}. `chatmem list` shows them.")
        case several:
            examples = ", ".join(map(str, several))
            raise InvalidInput(
                f"{prefix} fits several conversations ({examples}). Give more of it."
            )


def _read(cursor: str | None) -> tuple[datetime, UUID] | None:
    if cursor is None:
        return None
    try:
        time, conversation_id = cursor.split("_")
        return parse_time(time), UUID(conversation_id)
    except ValueError:
        raise InvalidInput("`cursor` must be a next_cursor from the list, unchanged.") from None
