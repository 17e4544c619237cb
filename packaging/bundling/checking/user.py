"""A normal user of the fresh root, and what they should be able to do with any package."""

import json
import subprocess
import threading
import time
from typing import Any

from bundling.checking.report import expect
from bundling.checking.root import SAMPLE, Root
from bundling.tools import files_under, run
from release import VERSION

_SECONDS = 120
_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "check", "version": "1"},
}
# The second shares no word with the chat that answers it.
_QUESTIONS = (
    ("hybrid", "sourdough", "sourdough"),
    ("semantic", "identify a spotted fungus", "mushroom"),
)


class User:
    def __init__(self, root: Root, name: str, program: str, *variables: str) -> None:
        root.run("useradd", "--create-home", "--user-group", name)
        self.home = root / f"home/{name}"
        self.program = program
        self._enter = [*root.enter(name), *variables]

    def run(self, *command: str) -> str:
        return run(*self._enter, *command, timeout=_SECONDS)

    def chatmem(self, *arguments: str) -> str:
        return self.run(self.program, *arguments)

    def first_run(self) -> None:
        version = self.chatmem("--version")
        expect(f"{self.program} is {VERSION}", VERSION in version, version)
        (self.home / ".cursor").mkdir()
        owner = self.home.stat()
        run("chown", f"{owner.st_uid}:{owner.st_gid}", self.home / ".cursor")
        self.chatmem("import", SAMPLE)
        self.chatmem("connect", "cursor")
        expect("a client is given that path", self._client_command() == [self.program, "mcp"])
        self.expect_answers("after the first import")

    def expect_answers(self, when: str) -> None:
        for mode, query, word in _QUESTIONS:
            deadline = time.monotonic() + _SECONDS
            # A notice says that embedding is behind.
            while (found := self._search(query, mode)).get("notice"):
                if time.monotonic() > deadline:
                    break
                time.sleep(0.5)
            right = word in json.dumps(found["hits"][:1]).lower() and not found.get("notice")
            expect(f"{mode} search_history for {query!r} finds the {word} {when}", right, found)

    def data(self) -> dict[str, bytes]:
        return {str(file): file.read_bytes() for file in files_under(self.home)}

    def _client_command(self) -> list[str]:
        entry = json.loads((self.home / ".cursor/mcp.json").read_bytes())["mcpServers"]["chatmem"]
        return [entry["command"], *entry["args"]]

    def _search(self, query: str, mode: str) -> Any:
        call = {"name": "search_history", "arguments": {"query": query, "mode": mode}}
        messages: list[dict[str, Any]] = [
            {"id": 1, "method": "initialize", "params": _HELLO},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/call", "params": call},
        ]
        command = [*self._enter, *self._client_command()]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
            assert server.stdin
            assert server.stdout
            (watchdog := threading.Timer(_SECONDS, server.kill)).start()
            try:
                for message in messages:
                    server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
                    server.stdin.flush()
                    if "id" in message:
                        reply = json.loads(server.stdout.readline() or "{}")
            finally:
                watchdog.cancel()
        if "structuredContent" not in reply.get("result", {}):
            raise SystemExit(f"FAILED  search_history answered {reply}")
        return reply["result"]["structuredContent"]
