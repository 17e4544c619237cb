"""What ranking needs to know of each message, by key, without asking Postgres."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chatmem.records.roles import ROLES
from chatmem.search.mapped import MappedArray
from chatmem.search.passages import START_BITS, START_MASK, Ints

ROLE_CODES = {role: code for code, role in enumerate(ROLES)}
OTHER_ROLE = len(ROLES)

# `offset` is how much was said before it in its conversation. Key 0 is never used.
_MESSAGE = np.dtype(
    [
        ("time", "i8"),
        ("conversation", "i4"),
        ("offset", "i4"),
        ("previous", "i4"),
        ("next", "i4"),
        ("role", "i4"),
        ("length", "i4"),
    ],
    align=True,
)
_CONVERSATION = np.dtype([("length", "i4"), ("last", "i4")])
# A long log does not put a question far from its answer.
_TOOL_LENGTH = 100
_LONGEST = 2**30
_SAMPLED = 20_000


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

    @property
    def messages(self) -> NDArray[Any]:
        return self._messages.rows

    @property
    def conversation_lengths(self) -> NDArray[np.int32]:
        return self._conversations.rows["length"]

    def typical_conversation(self) -> tuple[int, float]:
        """How many conversations there are, and their mean length, from a bounded sample."""
        lengths = self.conversation_lengths
        step = len(lengths) // _SAMPLED + 1
        sample = np.extract(lengths[::step] > 0, lengths[::step])
        return max(len(sample) * step, 1), float(sample.mean()) if len(sample) else 1.0

    def places(self, passages: Ints) -> Ints:
        """Places on one line, where each conversation has a stretch far from all the others."""
        messages = self.messages.take(passages >> START_BITS)
        places: Ints = (messages["conversation"].astype(np.int64) << 32) + messages["offset"]
        return places + (passages & START_MASK)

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
            *((keys, len(messages)) for keys in (messages["previous"], messages["next"])),
            (conversations["last"], len(messages)),
        ]
        return all(values.min() >= 0 and values.max() < bound for values, bound in bounded)

    def knows(self, key: int) -> bool:
        return key < len(self.messages) and self.messages[key]["conversation"] != 0

    def put(self, key: int, conversation: int, role: int, time: int, length: int) -> None:
        self.reserve(key)
        self._conversations.reserve(conversation + 1)
        _, home, offset, previous, following, *_ = self.messages[key].item()
        if home != conversation:
            offset, previous = self._conversations.rows[conversation].item()
            following, last, said = 0, previous, length
            if role == ROLE_CODES["tool"]:
                said = min(length, _TOOL_LENGTH)
            else:
                last = key
                if previous:
                    self.messages[previous]["next"] = key
            self._conversations.rows[conversation] = (min(offset + said, _LONGEST), last)
        self.messages[key] = (time, conversation, offset, previous, following, role, length)

    def reserve(self, key: int) -> None:
        self._messages.reserve(key + 1)

    def remove(self, key: int) -> None:
        if key < len(self.messages):
            self.messages[key] = 0

    def allows(self, scope: Scope, keys: Ints) -> NDArray[np.bool_]:
        messages = self.messages
        homes = messages["conversation"][keys]
        allowed: NDArray[np.bool_] = homes != 0
        if scope.conversations is not None:
            inside = np.isin(homes, scope.conversations)
            allowed &= inside | np.isin(keys, list(scope.borrowed)) if scope.borrowed else inside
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
