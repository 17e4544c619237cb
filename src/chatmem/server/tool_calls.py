"""Running a tool, and answering a relay's plain call of one without the MCP SDK.

The SDK takes longer to import than all that a search needs, and adds a millisecond or two to each
call. It still gets every request that is at all unusual, so each refusal is the SDK's own.
"""

import asyncio
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import Any

import pydantic_core
from starlette.requests import Request
from starlette.responses import Response

from chatmem import __version__
from chatmem.host.failures import explain_failure
from chatmem.notes.records import Refused
from chatmem.operations.operation import Caller
from chatmem.operations.table import OPERATIONS
from chatmem.records.json_values import with_each_text
from chatmem.records.text import visible
from chatmem.server import shorthand
from chatmem.server.backend import Backend
from chatmem.server.caller_headers import hex_header

Json = dict[str, Any]

TOOLS = {each.name: (each, each.tool) for each in OPERATIONS if each.tool}
# The revisions whose replies a test holds equal to the SDK's.
WITH_HANDSHAKE = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
WITHOUT_HANDSHAKE = "2026-07-28"
_RESERVED = "io.modelcontextprotocol/"
_ENVELOPE = {
    "resultType": "complete",
    "_meta": {f"{_RESERVED}serverInfo": {"name": "chatmem", "version": __version__}},
}
# As many as anyio has, whose threads take longer to hand a call to.
_THREADS = ThreadPoolExecutor(40, "tool")


async def call_tool(
    backend: Backend, name: str, arguments: Json, headers: Mapping[str, str]
) -> Json:
    """The result, as MCP's JSON has it."""
    call = partial(_call, backend, name, arguments, headers)
    return await asyncio.get_running_loop().run_in_executor(_THREADS, copy_context().run, call)


def _call(backend: Backend, name: str, arguments: Json, headers: Mapping[str, str]) -> Json:
    operation, tool = TOOLS[name]
    directory = hex_header(headers, "chatmem-directory")
    caller = Caller("mcp", headers.get("chatmem-retry-key"), directory or None)
    started = time.perf_counter()
    request = None
    try:
        arguments = shorthand.with_whole_paths(arguments, caller.directory)
        arguments = shorthand.with_whole_ids(backend, arguments, writes=operation.writes)
        request = operation.request.parse(arguments)
        try:
            result, is_error = operation.run(backend.memory(), request, caller), False
        except Refused as refusal:
            result, is_error = refusal.result, True
        reply = _in_words(tool.render(request, result), is_error)
        reply["structuredContent"] = with_each_text(result.as_json(), visible)
    except Exception as error:
        reply = _in_words(f"{name} failed: {explain_failure(error, backend.paths)}", is_error=True)
    if tool.counted_as:
        seconds = time.perf_counter() - started
        backend.telemetry.count(tool.counted_as, seconds, request, reply["isError"])
    return reply


def _in_words(text: str, is_error: bool) -> Json:
    return {"content": [{"text": visible(text), "type": "text"}], "isError": is_error}


def is_from_a_relay(request: Request) -> bool:
    headers = request.headers
    is_a_call = request.method == "POST" and headers.get("mcp-method") == "tools/call"
    return is_a_call and "chatmem-retry-key" in headers


async def answer_if_plain(backend: Backend, request: Request, body: bytes) -> Response | None:
    """None if the SDK must answer."""
    try:
        message = pydantic_core.from_json(body)
    except ValueError:
        return None
    headers = request.headers
    revision = headers.get("mcp-protocol-version", "")
    if not (_is_plain(message, revision) and message["params"]["name"] == headers.get("mcp-name")):
        return None
    name, arguments = message["params"]["name"], message["params"].get("arguments", {})
    result = await call_tool(backend, name, arguments, headers)
    if revision == WITHOUT_HANDSHAKE:
        result |= _ENVELOPE
    reply = {"jsonrpc": "2.0", "id": message["id"], "result": result}
    return Response(pydantic_core.to_json(reply), media_type="application/json")


def _is_plain(message: Any, revision: str) -> bool:
    match message:
        case {
            "jsonrpc": "2.0",
            "id": int() | str(),
            "method": "tools/call",
            "params": {"name": str(name), **rest},
            **others,
        }:
            arguments, meta = rest.pop("arguments", {}), rest.pop("_meta", {})
            are_objects = isinstance(arguments, dict) and isinstance(meta, dict)
            is_all_known = name in TOOLS and not rest and not others
            return are_objects and is_all_known and _is_plain_meta(meta, revision)
    return False


def _is_plain_meta(meta: Any, revision: str) -> bool:
    if type(meta.get("progressToken", 0)) not in (int, str):
        return False
    reserved = {key.removeprefix(_RESERVED): meta[key] for key in meta if key.startswith(_RESERVED)}
    if revision != WITHOUT_HANDSHAKE:
        return revision in WITH_HANDSHAKE and not reserved
    match reserved.pop("clientInfo", {"name": "", "version": ""}), reserved:
        case {"name": str(), "version": str()}, {"clientCapabilities": dict(offered), **rest}:
            are_objects = all(isinstance(each, dict) for each in offered.values())
            return are_objects and rest == {"protocolVersion": revision}
    return False
