"""The daemon's one door: MCP at /mcp, and the JSON API at /v1."""

from collections.abc import Callable

from fastapi import FastAPI
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import ASGIApp, Receive, Scope, Send

from chatmem.records import limits
from chatmem.server.api import build_routes
from chatmem.server.backend import Backend
from chatmem.server.door import refusal
from chatmem.server.mcp_server import build_mcp_server


def build_app(backend: Backend, stop: Callable[[], None]) -> ASGIApp:
    # Stateless, so a relay goes on working across restarts of the daemon.
    mcp = StreamableHTTPSessionManager(
        build_mcp_server(backend),
        json_response=True,
        stateless=True,
        max_request_body_size=limits.REQUEST_BYTES,
    )
    api = FastAPI(
        lifespan=lambda _: mcp.run(),
        openapi_url=None,
        # Otherwise a variable in the environment could export requests and their text.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    api.include_router(build_routes(backend, stop))

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        handle = mcp.handle_request if scope.get("path") == "/mcp" else api
        await ((scope["type"] == "http" and refusal(backend, scope)) or handle)(
            scope, receive, send
        )

    return app
