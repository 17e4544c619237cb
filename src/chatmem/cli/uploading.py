"""Sending chats to the daemon in batches, while the next batch is being read."""

from concurrent.futures import Future, ThreadPoolExecutor

from chatmem.client.api import Api, Json
from chatmem.records.chat import Chat
from chatmem.records.limits import MEGABYTE

_BATCH_MESSAGES = 2_000
_BATCH_CHARACTERS = 2 * MEGABYTE


class Upload:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._sender = ThreadPoolExecutor(1)
        self._sending: Future[Json] | None = None
        self._batch: list[Chat] = []
        self._messages = self._characters = 0
        self.counts = {"conversations": 0, "messages": 0, "unchanged": 0}
        self.conversation_ids: dict[str, None] = {}

    def add(self, chat: Chat) -> None:
        self._batch.append(chat)
        self._messages += len(chat.messages) + 1
        self._characters += sum(len(message.content) for message in chat.messages)
        if self._messages >= _BATCH_MESSAGES or self._characters >= _BATCH_CHARACTERS:
            self._send(last=False)

    def finish(self) -> None:
        """Return once everything is stored, and can be found by its words."""
        self._send(last=True)
        self._collect()
        self._sender.shutdown()

    def _send(self, *, last: bool) -> None:
        self._collect()
        request = {"chats": self._batch, "last": last}
        self._sending = self._sender.submit(self._api.post, "import", request)
        self._batch, self._messages, self._characters = [], 0, 0

    def _collect(self) -> None:
        if self._sending:
            reply, self._sending = self._sending.result(), None
            self.counts = {name: count + reply[name] for name, count in self.counts.items()}
            self.conversation_ids |= dict.fromkeys(reply["conversation_ids"])
