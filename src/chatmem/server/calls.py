"""The calls under way: how far each has come, and answering for one that stands still."""

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from chatmem.host import progress
from chatmem.server.exchanges import error_response


class _Call:
    def __init__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.name = Headers(scope=scope).get("chatmem-call")
        self.task = progress.Task(f"Serving {scope['path'][:100]}")
        self._scope, self._receive, self._send = scope, receive, send
        self._has_answered = self._is_abandoned = False

    async def receive(self) -> Message:
        message = await self._receive()
        progress.advance(0)
        return message

    async def send(self, message: Message) -> None:
        if not self._is_abandoned:
            self._has_answered = True
            await self._send(message)

    async def give_up_if_stalled(self) -> None:
        """Its thread cannot be stopped, but its caller need not wait for it."""
        if not (self._has_answered or self._is_abandoned) and (stall := self.task.stall()):
            self._is_abandoned = True
            await error_response(stall)(self._scope, self._receive, self._send)


class Calls:
    """The calls under way. Only the event loop uses this, so it works when threads are stuck."""

    def __init__(self) -> None:
        self._under_way: set[_Call] = set()

    async def serve(self, app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        call = _Call(scope, receive, send)
        self._under_way.add(call)
        try:
            with progress.running(call.task):
                await app(scope, call.receive, call.send)
        finally:
            self._under_way.remove(call)

    def pulse(self, scope: Scope) -> JSONResponse:
        """Shows a waiting caller that the daemon lives, and how far its call has come."""
        name = Headers(scope=scope).get("chatmem-pulse-of")
        for call in self._under_way:
            if name and call.name == name and call.task.stage.is_long:
                return JSONResponse(call.task.stage.as_json())
        return JSONResponse({})

    async def give_up_on_stalled(self) -> None:
        for call in list(self._under_way):
            await call.give_up_if_stalled()
