"""Recording the calls of an OpenAI or Anthropic client.

It listens on their HTTP client, so every way of calling them is seen, and none is changed.
"""

import inspect
import json
import logging
import sys
import threading
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable, Iterator
from hashlib import sha256
from typing import Any, TypeVar
from uuid import UUID

from anyio import CancelScope, to_thread

from chatmem.client.sdk import turns
from chatmem.client.sdk.client import Client
from chatmem.records.errors import InvalidInput, NotFound

T = TypeVar("T")

_CHAT_ROUTES = ("/chat/completions", "/responses", "/v1/messages")
_REMEMBERED = 10_000

_log = logging.getLogger("chatmem")


def record(
    client: T,
    *,
    memory: Client | None = None,
    client_id: str = "python",
    project: str | None = None,
) -> T:
    """Have each of this client's chats stored from now on. Returns the same client."""
    http: Any = getattr(client, "_client", None)
    if not hasattr(http, "event_hooks"):
        raise InvalidInput("record() takes a client of the openai or anthropic library.")
    provider = type(client).__module__.partition(".")[0]
    recorder = _Recorder(memory or Client(), provider, client_id, project)
    hooks = http.event_hooks["response"]
    # Wrapping twice must not record twice.
    hooks[:] = [
        each for each in hooks if not isinstance(getattr(each, "__self__", None), _Recorder)
    ]
    hooks.append(
        recorder.listen_async if inspect.iscoroutinefunction(http.send) else recorder.listen
    )
    return client


class _Recorder:
    def __init__(self, memory: Client, provider: str, client_id: str, project: str | None) -> None:
        self._memory = memory
        self._labels: dict[str, Any] = {
            "provider": provider,
            "client_id": client_id,
            "project": project,
        }
        # By how a call ended, which is how the next one of the same chat is known.
        self._conversations: OrderedDict[str, UUID] = OrderedDict()
        self._guard = threading.Lock()

    def listen(self, response: Any) -> None:
        request = response.request
        if (
            response.is_success
            and request.method == "POST"
            and request.url.path.endswith(_CHAT_ROUTES)
        ):
            # These libraries are built on httpx or on a fork of it.
            library = sys.modules[type(response).__module__.partition(".")[0]]
            tee = type("Tee", (_Tee, library.SyncByteStream, library.AsyncByteStream), {})
            response.stream = tee(response.stream, lambda raw: self._note(response, raw))

    async def listen_async(self, response: Any) -> None:
        self.listen(response)

    def _note(self, response: Any, raw: bytes) -> None:
        try:
            # A response of its own undoes any compression.
            body = type(response)(200, headers=response.headers, content=raw).text
            is_streamed = "event-stream" in response.headers.get("content-type", "")
            request = json.loads(response.request.content)
            self._store(request, turns.answered(body, is_streamed=is_streamed))
        except Exception as error:
            # The application's own call has succeeded, and must not fail for this.
            _log.warning(
                "a call was not recorded (%s). Run `chatmem doctor`.", type(error).__name__
            )

    def _store(self, request: turns.Json, reply: turns.Reply) -> None:
        asked = turns.asked(request)
        conversation, known = self._continued(request, asked)
        labels: dict[str, Any] = self._labels | {"model": request.get("model") or "unknown"}
        for role, text in [*asked[known:], *reply.turns]:
            try:
                stored = self._memory.record_message(
                    role, text, conversation_id=conversation, **labels
                )
            except NotFound:
                return  # It has been forgotten, with its future messages.
            conversation = stored.conversation_id
        endings = [reply.id, _ending([*asked, *reply.turns]) if reply.turns else None]
        with self._guard:
            if conversation:
                self._conversations.update(dict.fromkeys(filter(None, endings), conversation))
            while len(self._conversations) > _REMEMBERED:
                self._conversations.popitem(last=False)

    def _continued(self, request: turns.Json, asked: list[turns.Turn]) -> tuple[UUID | None, int]:
        """The conversation that this call goes on with, and how many of its turns are stored."""
        with self._guard:
            if conversation := self._conversations.get(request.get("previous_response_id") or ""):
                return conversation, int(bool(request.get("instructions")))
            for count in range(len(asked), 1, -1):
                if conversation := self._conversations.get(_ending(asked[count - 2 : count])):
                    return conversation, count
        return None, 0


def _ending(said: list[turns.Turn]) -> str:
    """Only the last two turns, as applications drop old ones and rewrite system prompts."""
    return sha256(
        json.dumps([(role, text.strip()) for role, text in said[-2:]]).encode()
    ).hexdigest()


class _Tee:
    """A response's body, which is handed over once it is closed."""

    def __init__(self, stream: Any, on_close: Callable[[bytes], None]) -> None:
        self._stream = stream
        self._on_close = on_close
        self._read = bytearray()

    def __iter__(self) -> Iterator[bytes]:
        for piece in self._stream:
            self._read += piece
            yield piece

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for piece in self._stream:
            self._read += piece
            yield piece

    def close(self) -> None:
        self._stream.close()
        self._on_close(bytes(self._read))

    async def aclose(self) -> None:
        await self._stream.aclose()
        with CancelScope(shield=True):
            await to_thread.run_sync(self._on_close, bytes(self._read))
