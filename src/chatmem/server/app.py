"""Which request goes where: MCP, the API, the page, or the CLI's own routes."""

import hmac
import threading
from collections.abc import Callable
from functools import partial

from anyio import to_thread
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from chatmem.host import private_port
from chatmem.host.failures import explain_failure
from chatmem.records.errors import ChatmemError, NotFound, Unauthorized
from chatmem.server import tool_calls
from chatmem.server.backend import Backend
from chatmem.server.caller_headers import apply_caller_headers
from chatmem.server.calls import Calls
from chatmem.server.cli_routes import build_cli_routes
from chatmem.server.exchanges import bounded_body, error_response

# Like the page's files, these need no token.
_SERVE_NO_DATA = ("/", "/page/session", "/openapi.json")


class _Later:
    """A part that is slow to import, and so is built only when it is asked for."""

    # One for all: two threads that import the same library can each get half of it.
    _building = threading.Lock()

    def __init__(self, build: Callable[[], ASGIApp]) -> None:
        self._build = build
        self._app: ASGIApp | None = None

    def load(self) -> ASGIApp:
        with self._building:
            self._app = self._app or self._build()
            return self._app

    async def loaded(self) -> ASGIApp:
        return self._app or await to_thread.run_sync(self.load)


class App:
    def __init__(self, backend: Backend, stop: Callable[[], None], calls: Calls) -> None:
        self._backend = backend
        self._calls = calls
        self._cli = build_cli_routes(backend, stop)
        self._mcp = _Later(partial(_build_mcp, backend))
        self.web = _Later(partial(_build_web, backend))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await (await self.web.loaded())(scope, receive, send)
        elif refusal := _refusal(self._backend, scope):
            await error_response(refusal)(scope, receive, send)
        elif scope["path"] == "/cli/pulse":
            await self._calls.pulse(scope)(scope, receive, send)
        else:
            await self._calls.serve(self._serve, scope, receive, send)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            app = await self._route(Request(scope, receive))
        except ClientDisconnect:
            app = Response(status_code=400)
        except ChatmemError as error:
            app = error_response(error)
        except Exception as error:
            app = error_response(ChatmemError(explain_failure(error, self._backend.paths)))
        await app(scope, receive, send)

    async def _route(self, request: Request) -> ASGIApp:
        if request.scope["path"] != "/mcp":
            return await self._cli.answer(request) or await self.web.loaded()
        if not tool_calls.is_from_a_relay(request):
            return await self._mcp.loaded()
        body = await bounded_body(request)
        reply = await tool_calls.answer_if_plain(self._backend, request, body)
        return reply or _with_body(await self._mcp.loaded(), body)


def _build_mcp(backend: Backend) -> ASGIApp:
    from chatmem.server.mcp_server import build_mcp_app

    return build_mcp_app(backend)


def _build_web(backend: Backend) -> ASGIApp:
    from chatmem.server.api import build_api
    from chatmem.server.page import add_page

    api = build_api(backend)
    add_page(api, backend)
    return api


def _with_body(app: ASGIApp, body: bytes) -> ASGIApp:
    """For a request whose body has been read already."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replaying(scope: Scope, receive: Receive, send: Send) -> None:
        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        await app(scope, receive_again, send)

    return replaying


def _refusal(backend: Backend, scope: Scope) -> ChatmemError | None:
    path = scope["path"]
    _, port = scope.get("server") or (None, None)
    # Only the private socket has no port, and only its owner can reach it.
    if port is None:
        return apply_caller_headers(backend, scope)
    # On Windows, a port and a secret stand in for that socket.
    if backend.private_port and port == backend.private_port.number:
        given = Headers(scope=scope).get(private_port.HEADER, "").encode()
        if not hmac.compare_digest(given, backend.private_port.secret.encode()):
            return Unauthorized("this port is chatmem's own.")
        return apply_caller_headers(backend, scope)
    is_open = path in _SERVE_NO_DATA or path.startswith("/static/")
    refusal = backend.access.refusal(Headers(scope=scope), port, serves_data=not is_open)
    if not refusal and path.startswith("/cli/"):
        return NotFound("there is no such route. /openapi.json lists them.")
    return refusal
