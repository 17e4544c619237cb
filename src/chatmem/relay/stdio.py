"""`chatmem mcp`: MCP on standard input and output, passed on to the daemon.

It starts in a few times Python's own start-up, so it imports only the cheapest modules.
"""

from __future__ import annotations

import _thread
import json
import os
import re
import sys
import time

from chatmem.host import patience
from chatmem.host.locks import FileLock
from chatmem.host.paths import Paths, names_no_project
from chatmem.records import limits
from chatmem.records.errors import ChatmemError
from chatmem.records.text import to_utf8
from chatmem.relay.handshake import Handshake
from chatmem.rpc.daemon import Daemon
from chatmem.rpc.transport import json_object

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _thread import LockType
    from typing import Any, BinaryIO

    Json = dict[str, Any]

_PARSE_ERROR, _INVALID_REQUEST, _INTERNAL_ERROR = -32700, -32600, -32603
_MOST_IN_FLIGHT = 64


class Relay:
    """Reads a client's requests, and sends each to the daemon in a thread of its own."""

    def __init__(self, daemon: Daemon, output: BinaryIO) -> None:
        self._daemon = daemon
        self._output = output
        self._writing = _thread.allocate_lock()
        self._handshake = Handshake()
        self._directory = _project_directory()
        # The id of each call's request, by the lock that the call holds until it is done.
        self._in_flight: dict[object, object] = {}
        self._cancelled: set[object] = set()
        # Held until the latest record_message is done.
        self._last_write = _thread.allocate_lock()
        # When a write last failed after a long wait, and its reply.
        self._stalled_write: tuple[float, Json] = (0.0, {})

    def serve(self, requests: BinaryIO) -> None:
        while line := requests.readline(limits.REQUEST_BYTES):
            if len(line) == limits.REQUEST_BYTES:
                self._refuse_too_large(line, requests)
            elif line.strip():
                self._receive(line)
        # A script may close its end straight after its last request.
        deadline = time.monotonic() + patience.whole_call() + patience.one_look()
        while self._in_flight and time.monotonic() < deadline:
            time.sleep(0.005)

    def _refuse_too_large(self, piece: bytes, requests: BinaryIO) -> None:
        """Skips the rest of the line, keeping only its two ends, where the id may be."""
        head, tail = piece[:500], b""
        while piece and not piece.endswith(b"\n"):
            tail = piece[-500:]
            piece = requests.readline(limits.MEGABYTE)
        reason = f"The request is too large: a message may hold {limits.MESSAGE_BYTES >> 20} MB."
        self._fail(_guess_id(head + tail + piece[-500:]), _INVALID_REQUEST, reason)

    def _receive(self, line: bytes) -> None:
        try:
            message = json.loads(line.decode(errors="replace").removeprefix("\ufeff"))
            # The SDK refuses lone surrogates, which clients write when they cut text.
            body = to_utf8(json.dumps(message, ensure_ascii=False))
        except (ValueError, RecursionError):
            reason = "The request is not valid JSON, or is nested too deeply."
            self._fail(_guess_id(line[:500] + line[-500:]), _PARSE_ERROR, reason)
            return
        if not isinstance(message, dict):
            reason = "Send one JSON-RPC object a line; batches are not served."
            self._fail(None, _INVALID_REQUEST, reason)
            return
        method, request_id = message.get("method"), message.get("id")
        params = message["params"] if isinstance(message.get("params"), dict) else {}
        if method == "notifications/cancelled":
            for call, its_id in list(self._in_flight.items()):
                if its_id == params.get("requestId"):
                    self._cancelled.add(call)
        elif "id" not in message or "result" in message or "error" in message:
            pass  # The daemon keeps no session, so it has no use for notifications.
        elif type(request_id) not in (str, int):
            self._fail(None, _INVALID_REQUEST, "A request's id must be a string or a whole number.")
        elif not isinstance(method, str):
            self._fail(request_id, _INVALID_REQUEST, "The request has no method.")
        elif reply := self._handshake.reply(method, params):
            self._send({"jsonrpc": "2.0", "id": request_id, **reply})
        else:
            self._dispatch(request_id, method, params, body)

    def _dispatch(self, request_id: object, method: str, params: Json, body: bytes) -> None:
        headers = {
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": _header_value(self._handshake.revision_of(params)),
            "Mcp-Method": _header_value(method),
            # The same on every retry, so a write is stored once.
            "Chatmem-Retry-Key": os.urandom(16).hex(),
            "Chatmem-Directory": self._directory,
        }
        name = params.get("name", params.get("uri"))
        if isinstance(name, str):
            headers["Mcp-Name"] = _header_value(name)
        done = _thread.allocate_lock()
        done.acquire()
        # Calls run side by side, but messages are stored in the order they were sent.
        earlier = None
        if name == "record_message":
            earlier = self._last_write
            self._last_write = done
        while len(self._in_flight) >= _MOST_IN_FLIGHT:
            time.sleep(0.002)
        self._in_flight[done] = request_id
        _thread.start_new_thread(self._forward, (headers, body, earlier, done))

    def _forward(
        self, headers: dict[str, str], body: bytes, earlier: LockType | None, done: LockType
    ) -> None:
        try:
            if earlier:
                reply = self._write_after(earlier, headers, body)
            else:
                reply = self._ask(headers, body)
            if done not in self._cancelled:
                self._send(reply | {"id": self._in_flight[done]})
        finally:
            done.release()
            del self._in_flight[done]
            self._cancelled.discard(done)

    def _write_after(self, earlier: LockType, headers: dict[str, str], body: bytes) -> Json:
        """Writes queued behind a stalled one share its failure, or their waits would add up."""
        queued_at = time.monotonic()
        earlier.acquire()
        failed_at, failure = self._stalled_write
        if failed_at > queued_at:
            return failure
        asked_at = time.monotonic()
        reply = self._ask(headers, body)
        has_failed = "error" in reply or reply.get("result", {}).get("isError")
        if has_failed and time.monotonic() - asked_at > patience.one_look():
            self._stalled_write = (time.monotonic(), reply)
        return reply

    def _ask(self, headers: dict[str, str], body: bytes) -> Json:
        try:
            status, raw = self._daemon.post("/mcp", body, headers)
            reply = json_object(raw)
            if "jsonrpc" in reply:
                return reply
            unexplained = f"the daemon answered with HTTP status {status}."
            reason = reply.get("error") or f"{unexplained} Its log is {self._daemon.paths.log}."
        except (ChatmemError, OSError, ValueError) as error:
            reason = str(error)
        return _error(None, _INTERNAL_ERROR, f"chatmem: {reason}")

    def _fail(self, request_id: object, code: int, reason: str) -> None:
        self._send(_error(request_id, code, reason))

    def _send(self, reply: Json) -> None:
        line = json.dumps(reply, separators=(",", ":")).encode() + b"\n"
        with self._writing:
            try:
                self._output.write(line)
                self._output.flush()
            except OSError:
                os._exit(0)  # The client has gone.


def _error(request_id: object, code: int, reason: str) -> Json:
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": reason}}


def _guess_id(ends: bytes) -> object:
    """A client waits for ever unless the error carries its request's id."""
    found = re.search(rb'(?<!\\)"id"\s*:\s*(-?[1-9]\d{0,18}|0|"[\w.:-]*")', ends)
    return json.loads(found[1]) if found else None


def _header_value(text: str) -> str:
    """The text itself if a header can hold it, and otherwise MCP's base64 form of it."""
    if text.isascii() and text.isprintable() and text == text.strip() and len(text) < 500:
        return text
    from binascii import b2a_base64

    return f"=?base64?{b2a_base64(to_utf8(text[:500]), newline=False).decode()}?="


def _project_directory() -> str:
    """In hex, since a path may hold anything."""
    try:
        directory = os.getcwd()
    except OSError:
        return ""
    return "" if names_no_project(directory) else os.fsencode(directory).hex()


def _start_daemon(daemon: Daemon) -> None:
    try:
        daemon.paths.prepare()
        # Never released: the daemon stays for as long as any relay holds a share of it.
        FileLock(daemon.paths.relays_lock).acquire(shared=True)
        daemon.ensure_started()
    except (ChatmemError, OSError) as error:
        print(f"chatmem: {error}", file=sys.stderr)


def serve_stdio() -> None:
    try:
        daemon = Daemon(Paths.from_environment(), keeps_connections=True)
    except ChatmemError as error:
        sys.exit(f"chatmem: {error}")
    _thread.start_new_thread(_start_daemon, (daemon,))
    try:
        Relay(daemon, sys.stdout.buffer).serve(sys.stdin.buffer)
        if os.environ.get("CHATMEM_TELEMETRY_URL"):
            daemon.call_if_running("POST", "/cli/telemetry")
    except (KeyboardInterrupt, ChatmemError):
        pass
    os._exit(0)
