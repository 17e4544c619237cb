"""What ranking needs to know of each message, by key, without asking Postgres."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from chatmem.index.kinds import Kind
from chatmem.index.mapped import MappedArray
from chatmem.index.passages import START_BITS, Ints, start_in_message
from chatmem.records.roles import ROLES

ROLE_CODES = {role: code for code, role in enumerate(ROLES)}
OTHER_ROLE = len(ROLES)

# Key 0 is never used, so a link of 0 means none. An exchange runs from one message of the user
# to the next.
_FACTS = [
    ("time", "i8"),
    ("position", "i8"),
    ("conversation", "i4"),
    ("length", "i4"),
    ("role", "i2"),
    ("kind", "i2"),
]
_LINKS = [
    # How many messages precede it in its conversation, and how many characters were said.
    ("number", "i4"),
    ("offset", "i4"),
    # Its neighbours of any role, and the nearest that are not a tool's.
    ("before", "i4"),
    ("after", "i4"),
    ("previous", "i4"),
    ("next", "i4"),
    # The first message of its exchange. Only that one has the exchange's last reply and edit.
    ("opening", "i4"),
    ("closing", "i4"),
    ("last_edit", "i4"),
]
_MESSAGE = np.dtype(_FACTS + _LINKS, align=True)
_FIELDS = [name for name, _ in _FACTS + _LINKS]
_KEY_FIELDS = ("before", "after", "previous", "next", "opening", "closing", "last_edit")
_TOTALS = ["length", "tool_messages", "last", "last_said"]
# `parent` is the same number for all subagents of one chat, and 0 for any other chat.
_CONVERSATION = np.dtype([*((name, "i4") for name in _TOTALS), ("parent", "i4"), ("is_stub", "i4")])
# Tool text counts as at most this long, so a long log does not part a question from its answer.
_TOOL_LENGTH = 100
_LONGEST = 2**30
_SAMPLED = 20_000


class Entry(NamedTuple):
    """A message as the catalog is told of it. The fields are those of `_FACTS`."""

    time: int
    position: int
    conversation: int
    length: int
    role: int
    kind: int


@dataclass(frozen=True)
class Scope:
    """Which messages a search may return. None and empty mean no restriction."""

    conversations: list[int] | None = None
    # Message key to conversation key: copied history, whose home is outside `conversations`.
    borrowed: dict[int, int] = field(default_factory=dict)
    excluded_conversations: list[int] = field(default_factory=list)
    role: int | None = None
    since: int | None = None
    until: int | None = None


class Catalog:
    def __init__(self, directory: Path) -> None:
        self._messages = MappedArray(directory / "messages", _MESSAGE)
        self._conversations = MappedArray(directory / "conversations", _CONVERSATION)
        self._disordered: set[int] = set()

    @property
    def messages(self) -> NDArray[Any]:
        return self._messages.rows

    @property
    def conversations(self) -> NDArray[Any]:
        return self._conversations.rows

    def typical_conversation(self) -> tuple[int, float]:
        """How many conversations there are, and their mean length, from a bounded sample."""
        lengths = self.conversations["length"]
        step = len(lengths) // _SAMPLED + 1
        sample = np.extract(lengths[::step] > 0, lengths[::step])
        return max(len(sample) * step, 1), float(sample.mean()) if len(sample) else 1.0

    def places(self, passages: Ints) -> Ints:
        """Each passage's offset in its conversation, with the conversation in the high bits."""
        offsets: Ints = self.messages["offset"][passages >> START_BITS]
        return (self.homes(passages) << 32) + offsets + start_in_message(passages)

    def homes(self, passages: Ints) -> Ints:
        homes: Ints = self.messages["conversation"][passages >> START_BITS].astype(np.int64)
        return homes

    def count(self) -> int:
        return int(np.count_nonzero(self.messages["conversation"]))

    def is_plausible(self) -> bool:
        messages, conversations = self.messages, self._conversations.rows
        bounded = [
            (messages["conversation"], len(conversations)),
            (messages["role"], OTHER_ROLE + 1),
            *((messages[name], len(messages)) for name in _KEY_FIELDS),
            (conversations["last"], len(messages)),
            (conversations["last_said"], len(messages)),
        ]
        return all(values.min() >= 0 and values.max() < bound for values, bound in bounded)

    def knows(self, key: int) -> bool:
        return key < len(self.messages) and self.messages["conversation"].item(key) != 0

    def put(self, key: int, entry: Entry) -> None:
        self.reserve(key)
        self._conversations.reserve(entry.conversation + 1)
        if not self.knows(key):
            if not self._link_at_end(key, entry):
                self._disordered.add(entry.conversation)
            return
        stored = self.messages.item(key)
        self.messages[key] = (*entry, *stored[len(entry) :])
        old = Entry(*stored[: len(entry)])
        # A message that only grew, as a streamed reply does, keeps its links.
        if old._replace(time=entry.time, length=entry.length) != entry:
            self._disordered.update((old.conversation, entry.conversation))

    def put_in_order(self) -> None:
        """Link anew the conversations that changed anywhere but at their end."""
        if not self._disordered:
            return
        conversations, self._disordered = list(self._disordered), set()
        for name in _TOTALS:
            self.conversations[name][conversations] = 0
        keys = np.flatnonzero(np.isin(self.messages["conversation"], conversations))
        is_request = self.messages["kind"][keys] == Kind.REQUEST
        keys = keys[np.lexsort((is_request, self.messages["position"][keys]))]
        for key, stored in zip(keys.tolist(), self.messages[keys].tolist(), strict=True):
            self._link_at_end(key, Entry(*stored[: len(_FACTS)]))

    def _link_at_end(self, key: int, entry: Entry) -> bool:
        """Returns whether that is where it belongs."""
        messages, conversations = self.messages, self._conversations.rows
        offset, tool_messages, last, last_said, *labels = conversations.item(entry.conversation)
        number, opening, is_in_order = 0, key, True
        if last:
            before = dict(zip(_FIELDS, messages.item(last), strict=True))
            messages["after"][last] = key
            number = before["number"] + 1
            if entry.kind != Kind.REQUEST:
                opening = before["opening"]
            # What the person typed at a tool call shares its result's position, and follows it.
            place = before["position"], before["kind"] == Kind.REQUEST
            is_in_order = place <= (entry.position, entry.kind == Kind.REQUEST)
        messages[key] = (*entry, number, offset, last, 0, last_said, 0, opening, 0, 0)
        if entry.role == ROLE_CODES["tool"]:
            offset += min(entry.length, _TOOL_LENGTH)
            tool_messages += 1
        else:
            if last_said:
                messages["next"][last_said] = key
            offset += entry.length
            last_said = key
        if entry.kind == Kind.REPLY:
            messages["closing"][opening] = key
        elif entry.kind == Kind.EDIT:
            messages["last_edit"][opening] = key
        offset = min(offset, _LONGEST)
        conversations[entry.conversation] = (offset, tool_messages, key, last_said, *labels)
        return is_in_order

    def label(self, conversation: int, parent_id: UUID | None, is_stub: bool) -> None:
        self._conversations.reserve(conversation + 1)
        row = self.conversations[conversation]
        row["parent"] = parent_id.int % _LONGEST + 1 if parent_id else 0
        row["is_stub"] = is_stub

    def reserve(self, key: int) -> None:
        self._messages.reserve(key + 1)

    def remove(self, key: int) -> None:
        if self.knows(key):
            self._disordered.add(int(self.messages["conversation"][key]))
            self.messages[key] = 0

    def allows(self, scope: Scope, keys: Ints) -> NDArray[np.bool_]:
        messages = self.messages
        homes = messages["conversation"][keys]
        allowed: NDArray[np.bool_] = (homes != 0) & (self.conversations["is_stub"][homes] == 0)
        if scope.conversations is not None:
            inside = np.isin(homes, scope.conversations)
            if scope.borrowed:
                inside |= np.isin(keys, list(scope.borrowed))
            allowed &= inside
        if scope.excluded_conversations:
            allowed &= ~np.isin(homes, scope.excluded_conversations)
        if scope.role is not None:
            allowed &= messages["role"][keys] == scope.role
        if scope.since is not None:
            allowed &= messages["time"][keys] >= scope.since
        if scope.until is not None:
            allowed &= messages["time"][keys] <= scope.until
        return allowed

    def flush(self) -> None:
        self._messages.flush()
        self._conversations.flush()
