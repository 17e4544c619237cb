"""The conversations of a ChatGPT data export."""

import hashlib
import json
import re
from collections.abc import Iterator
from typing import Any

from chatmem.records.chat import UNKNOWN, Chat, Conversation
from chatmem.records.ids import derive_id
from chatmem.records.roles import ROLES
from chatmem.records.times import microseconds, time_or_none
from chatmem.sources.draft import Draft
from chatmem.sources.fields import at, keyword, list_of, object_of, text_of
from chatmem.sources.reader import Bookmark, Reader, Skipped
from chatmem.sources.source_file import SourceFile

_NAME = "chatgpt"
_VERSION = 1
# An entity mark stands in for a name in the sentence; every other mark is a citation.
_ENTITY = re.compile('\ue200entity\ue202\\["[^"]{0,100}", ?"([^"]{1,300})"[^\ue200\ue201]*\ue201')
_CITATION = re.compile(
    " ?(?:\ue200[^\ue200\ue201]*\ue201|【[^【】†]{0,40}†[^【】]{0,200}】)|[\ue203\ue204\ue206]"
)
_NOT_SAID = ("user_editable_context", "model_editable_context", "thoughts", "reasoning_recap")


class ChatGpt(Reader):
    name = _NAME

    def recognises(self, file: SourceFile) -> bool:
        return file.opens_with(
            lambda record: any(
                isinstance(node, dict) and "message" in node
                for node in object_of(record.get("mapping")).values()
            )
        )

    def read(self, file: SourceFile, bookmark: Bookmark) -> Iterator[Chat | Skipped]:
        for record in file.records():
            if isinstance(record, Skipped):
                yield record
            elif isinstance(at(record.value, "mapping"), dict):
                yield from _read_chat(record.value, file)
            else:
                yield Skipped(
                    f"conversation {record.number + 1}", 'it has no "mapping" of messages'
                )


def _read_chat(chat: dict[str, Any], file: SourceFile) -> Iterator[Chat | Skipped]:
    thread = _visible_thread(chat["mapping"], text_of(chat.get("current_node")))
    chat_id = text_of(chat.get("conversation_id")) or text_of(chat.get("id"))
    identity = chat_id or hashlib.sha256(json.dumps(thread[:4]).encode()).hexdigest()
    updated = time_or_none(chat.get("update_time"))
    models = (text_of(at(message, "metadata", "model_slug")) for _, message in thread)
    conversation = Conversation(
        id=derive_id(_NAME, identity),
        client_id=_NAME,
        model=next(filter(None, models), "") or text_of(chat.get("default_model_slug")) or UNKNOWN,
        provider="openai",
        title=text_of(chat.get("title")) or None,
        source=_NAME,
        source_id=chat_id or None,
        started_at=time_or_none(chat.get("create_time")),
        revision=max(microseconds(updated), 0) if updated else 0,
    )
    draft = Draft(conversation, updated or file.modified, _VERSION)
    position = 0
    for node_id, message in thread:
        time = time_or_none(message.get("create_time"))
        # Always after its parent, and after any branch that an earlier export showed instead.
        position = max(position + 1, microseconds(time) // 1000 if time else 0)
        if message and keyword(at(message, "author", "role")) not in ROLES:
            yield Skipped(f"message {node_id[:40]}", "its author has an unknown role")
        elif role := _role(message):
            draft.add(
                derive_id(_NAME, identity, node_id),
                role,
                _text(object_of(message.get("content")), role),
                time,
                position,
                model=text_of(at(message, "metadata", "model_slug")),
            )
            yield from draft.take_if_full()
    yield draft.take()


def _visible_thread(mapping: dict[str, Any], current: str) -> list[tuple[str, dict[str, Any]]]:
    """From the root to `current`, or to the newest leaf. Only parent links are dependable."""
    if current not in mapping:
        parents = {text_of(at(node, "parent")) for node in mapping.values()}
        leaves = [key for key in mapping if key not in parents] or list(mapping)
        current = max(leaves, key=lambda key: (_created(mapping[key]), key), default="")
    thread: dict[str, dict[str, Any]] = {}
    while current in mapping and current not in thread:
        thread[current] = object_of(at(mapping[current], "message"))
        current = text_of(at(mapping[current], "parent"))
    return list(reversed(thread.items()))


def _created(node: object) -> int:
    time = time_or_none(at(node, "message", "create_time"))
    return microseconds(time) if time else 0


def _role(message: dict[str, Any]) -> str | None:
    role = keyword(at(message, "author", "role"))
    kind = keyword(at(message, "content", "content_type"))
    hidden = at(message, "metadata", "is_visually_hidden_from_conversation")
    if hidden or kind in _NOT_SAID or role in ("system", ""):
        return None
    to_the_user = keyword(message.get("recipient")) in ("all", "")
    return role if to_the_user and kind in ("text", "multimodal_text", "") else "tool"


def _text(content: dict[str, Any], role: str) -> str:
    parts = [text_of(part) or text_of(at(part, "text")) for part in list_of(content.get("parts"))]
    text = "\n\n".join(filter(None, parts)) or text_of(content.get("text"))
    if role == "user" or text.isascii():
        return text
    return _CITATION.sub("", _ENTITY.sub(r"\1", text))
