"""The routes of chatmem's own commands, served only on the private socket.

Older versions call them too, so none is ever removed, and a reply only gains fields.
"""

import json
import os
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from anyio import to_thread
from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from chatmem.erasing.records import PolicyChange
from chatmem.history.records import ExportRequest
from chatmem.host import drafts
from chatmem.host.failures import explain_failure
from chatmem.host.settings import load_settings
from chatmem.operations.operation import Caller, Operation
from chatmem.operations.table import OPERATIONS
from chatmem.records.chat import Chat
from chatmem.records.errors import ChatmemError, InvalidInput
from chatmem.records.requests import Selection
from chatmem.records.results import Result
from chatmem.records.text import storable
from chatmem.server import daemon_control
from chatmem.server.backend import Backend
from chatmem.server.exchanges import bounded_body, download
from chatmem.server.shorthand import with_whole_ids

_Reply = dict[str, Any] | Result | Response | None
# Gives the reply to a request's body.
_Answer = Callable[[bytes], _Reply]


class _ImportRequest(BaseModel, defer_build=True):
    chats: list[Chat]
    last: bool = True
    unforget: bool = False


class Route(NamedTuple):
    path: str
    methods: list[str]
    endpoint: Callable[[Request], Awaitable[Response]]


class CliRoutes:
    def __init__(self, routes: list[Route]) -> None:
        self.routes = routes
        self._by_path = {route.path: route for route in routes}

    async def answer(self, request: Request) -> Response | None:
        """None for a path that is not one of these."""
        route = self._by_path.get(request.scope["path"])
        if route is None:
            return None
        if request.method not in route.methods:
            said = "Method Not Allowed. /openapi.json lists the routes."
            return JSONResponse({"error": said}, 405, {"Allow": ", ".join(route.methods)})
        return await route.endpoint(request)


def build_cli_routes(backend: Backend, stop: Callable[[], None]) -> CliRoutes:
    answers = list(_commands_own(backend).items())
    for operation in OPERATIONS:
        if operation.command:
            answers.append((operation.command.route, partial(_run, backend, operation)))

    async def leave(_: Request) -> Response:
        """On the event loop, since every thread may be stuck."""
        stop()
        return JSONResponse({"pid": os.getpid()})

    routes = [Route(f"/cli/{name}", ["POST"], _endpoint(backend, each)) for name, each in answers]
    status = _endpoint(backend, lambda _: daemon_control.status(backend))
    routes += [Route("/cli/status", ["GET"], status), Route("/cli/stop", ["POST"], leave)]
    return CliRoutes(routes)


def _commands_own(backend: Backend) -> dict[str, _Answer]:
    """The routes that are no operations, as they name local files or look after the daemon."""
    memory = backend.memory

    def syncing(answer: _Answer) -> _Answer:
        def after_the_running_sync(body: bytes) -> _Reply:
            with memory().sync.awaited():
                return answer(body)

        return after_the_running_sync

    return {
        "resolve": lambda body: {"id": str(memory().history.resolve_prefix(_prefix(body)))},
        "export": lambda body: download(backend, ExportRequest.parse(_json(body))),
        "count": lambda body: {
            "conversations": memory().history.count(Selection.parse(_json(body)))
        },
        "import": partial(_import, backend),
        "digest": partial(_digest, backend),
        "capture": partial(_capture, backend),
        "identify": partial(_identify, backend),
        "redact": lambda _: memory().erasing.redact(),
        "scrub": lambda _: _scrub(backend),
        "policy": lambda body: vars(
            memory().erasing.change_policy(PolicyChange.parse(_json(body)))
        ),
        "outbox": lambda body: memory().notes.outbox(retry=_flag(body, "retry")),
        "reindex": partial(_reindex, backend),
        "backup": lambda body: memory().backups.take(_path(body)),
        "restore": lambda body: memory().backups.restore(_path(body)),
        "move": lambda _: memory().backups.move_from_0_3(),
        "verify": lambda _: memory().backups.verify(),
        "sync_vault": lambda _: {"vault": memory().sync.vault_id()},
        "sync_status": lambda _: memory().sync.status(),
        "sync_connect": syncing(partial(_connect_vault, backend)),
        "sync_disconnect": syncing(lambda _: memory().sync.disconnect()),
        "sync_now": syncing(lambda _: memory().sync.now()),
        "sync_check": syncing(lambda body: memory().sync.check(repair=_flag(body, "repair"))),
        "health": lambda _: daemon_control.health(backend),
        "telemetry": lambda _: backend.telemetry.send(),
        "token": lambda body: daemon_control.token(backend, _flag(body, "renew")),
        "ticket": lambda _: daemon_control.ticket(backend),
        "silence": lambda _: daemon_control.silence(backend),
        "stay": lambda _: daemon_control.stay(backend),
        "open": lambda body: daemon_control.opening(backend, _flag(body, "retry")),
    }


def _endpoint(backend: Backend, answer: _Answer) -> Callable[[Request], Awaitable[Response]]:
    def run(body: bytes) -> Response:
        try:
            reply = answer(body)
            if isinstance(reply, Result):
                reply = reply.as_json()
            return reply if isinstance(reply, Response) else JSONResponse(reply or {})
        except Exception as error:
            status = error.status if isinstance(error, ChatmemError) else 500
            return JSONResponse({"error": explain_failure(error, backend.paths)}, status)

    async def endpoint(request: Request) -> Response:
        return await to_thread.run_sync(run, await bounded_body(request))

    return endpoint


def _json(body: bytes) -> dict[str, Any]:
    try:
        value = json.loads(body)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise InvalidInput("the body must be a JSON object.")
    return value


def _flag(body: bytes, name: str) -> bool:
    return bool(_json(body).get(name))


def _prefix(body: bytes) -> str:
    return str(_json(body).get("prefix"))


def _path(body: bytes) -> Path:
    """In hex, since a path may hold anything."""
    return Path(os.fsdecode(bytes.fromhex(_json(body)["path"])))


def _run(backend: Backend, operation: Operation, body: bytes) -> _Reply:
    arguments = _json(body) if operation.request.model_fields else {}
    if not operation.writes:
        arguments = with_whole_ids(backend, arguments)
    return operation.run(backend.memory(), operation.request.parse(arguments), Caller("cli"))


def _import(backend: Backend, body: bytes) -> _Reply:
    try:
        request = _ImportRequest.model_validate_json(body)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InvalidInput(f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}.") from None
    history = backend.memory().history
    return history.import_chats(request.chats, last=request.last, unforget=request.unforget)


def _connect_vault(backend: Backend, body: bytes) -> None:
    from chatmem.sync.link import Link

    backend.memory().sync.connect(Link.model_validate_json(body))


def _digest(backend: Backend, body: bytes) -> _Reply:
    """An older hook sends only the directory and the session."""
    asked = {name: value for name, value in _json(body).items() if isinstance(value, str)}
    briefs, session = backend.memory().briefs, asked.get("session_id")
    text = ""
    if session and asked.get("source") == "compact":
        text = briefs.after_compaction(session, storable(asked.get("transcript_path", "")))
    return {"text": text or briefs.digest(asked.get("directory", ""), session)}


def _capture(backend: Backend, body: bytes) -> _Reply:
    """How far capture has come. With `reload`, it first takes up the sources in config.toml."""
    capture = backend.memory().capture
    if _flag(body, "reload"):
        settings = load_settings(backend.paths.config)
        capture.follow(settings.sources, settings.source_users)
    return capture.progress(0.25)


def _identify(backend: Backend, body: bytes) -> _Reply:
    found, is_conversation = backend.memory().erasing.identify(_prefix(body))
    return {"id": str(found), "is_conversation": is_conversation}


def _reindex(backend: Backend, body: bytes) -> _Reply:
    """How far the indexes have come. With `start`, their rebuild begins first."""
    indexing = backend.memory().indexing
    if _flag(body, "start"):
        settings = load_settings(backend.paths.config)
        model = settings.embedding_model if settings.embedding else None
        indexing.rebuild(model, embed_afresh=_flag(body, "embeddings"))
    done, total = indexing.progress(0.25)
    return {"done": done, "total": total}


def _scrub(backend: Backend) -> _Reply:
    log_retired = backend.memory().erasing.scrub()
    earlier_data = backend.memory().backups.others()
    if backend.database_url and os.path.lexists(backend.paths.postgres):
        earlier_data.append(backend.paths.postgres)
    stuck = drafts.remove_abandoned(backend.paths)
    return {"log_retired": log_retired, "earlier_data": earlier_data, "temporary_files": stuck}
