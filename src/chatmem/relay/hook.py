"""`chatmem hook session-start`: give a session its project's digest, or what a compaction lost.

Whatever happens, it prints JSON and exits with 0 in time. Like the relay, it imports little.
"""

from __future__ import annotations

import _thread
import json
import os
import time

_DEADLINE_SECONDS = 1.5
# A daemon that is starting is worth longer. The clients are told to allow a hook 5 seconds.
_STARTING_DEADLINE_SECONDS = 4.25
_STARTING_SECONDS = 10
_MOST_INPUT_BYTES = 1 << 20

_daemon_is_starting = False


def run_hook(arguments: list[str]) -> None:
    replies: list[dict[str, object]] = [{}]
    working = _thread.allocate_lock()

    def work() -> None:
        try:
            replies.append(_session_start(_read_payload()))
        except Exception:
            pass  # A client would show the error in every session. `chatmem status` reports it.
        finally:
            working.release()

    try:
        if arguments == ["session-start"]:
            working.acquire()
            _thread.start_new_thread(work, ())
            if not working.acquire(timeout=_DEADLINE_SECONDS) and _daemon_is_starting:
                working.acquire(timeout=_STARTING_DEADLINE_SECONDS - _DEADLINE_SECONDS)
        os.write(1, json.dumps(replies[-1]).encode() + b"\n")
    finally:
        # The thread may be waiting for input or for the daemon.
        os._exit(0)


def _read_payload() -> dict[str, object]:
    """Stops at the end of the JSON, since a client may keep the pipe open."""
    raw = b""
    while len(raw) < _MOST_INPUT_BYTES and (piece := os.read(0, 65536)):
        raw += piece
        try:
            # Given bytes, this also takes a byte order mark and UTF-16.
            payload = json.loads(raw)
        except ValueError:
            continue
        return payload if isinstance(payload, dict) else {}
    return {}


def _session_start(payload: dict[str, object]) -> dict[str, object]:
    # Cursor runs Claude Code's hooks too, so only the payload tells who is calling.
    if "cursor_version" in payload or "workspace_roots" in payload:
        roots = payload.get("workspace_roots")
        directory = roots[0] if isinstance(roots, list) and roots else None
        text = _digest(directory, payload.get("conversation_id"), payload)
        return {"additional_context": text} if text else {}
    text = _digest(payload.get("cwd"), payload.get("session_id"), payload)
    context = {"hookEventName": "SessionStart", "additionalContext": text}
    return {"hookSpecificOutput": context} if text else {}


def _digest(directory: object, session_id: object, payload: dict[str, object]) -> str:
    global _daemon_is_starting
    # Imported here, so that a slow or failing import cannot delay or break the hook.
    from chatmem.host.paths import Paths, names_no_project
    from chatmem.rpc.daemon import Daemon

    if not (isinstance(directory, str) and os.path.isabs(directory)) or names_no_project(directory):
        directory = ""
    session = session_id if isinstance(session_id, str) else None
    # A session needs no project to be given its own past.
    if not directory and not (session and payload.get("source") == "compact"):
        return ""
    asked = {name: payload.get(name) for name in ("source", "transcript_path")}
    request = json.dumps(asked | {"directory": directory, "session_id": session}).encode()
    daemon = Daemon(Paths.from_environment())
    # A daemon writes its id into the lock as it starts. The client's relay may have started it.
    _daemon_is_starting = (
        not daemon.is_running()
        or time.time() - os.path.getmtime(daemon.paths.daemon_lock) < _STARTING_SECONDS
    )
    status, reply = daemon.post("/cli/digest", request)
    return str(json.loads(reply)["text"]) if status == 200 else ""
