"""An MCP client in bare JSON-RPC, so that no client library's time is counted."""

import json
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any


class Session:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin
        assert process.stdout
        self._input, self._output = process.stdin, process.stdout
        self._last_id = 0
        self.pid = process.pid

    def send(self, **message: object) -> None:
        self._input.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._input.flush()

    def ask(self, method: str, **params: object) -> Any:
        self._last_id += 1
        self.send(id=self._last_id, method=method, params=params)
        while (reply := json.loads(self._output.readline())).get("id") != self._last_id:
            pass
        if "error" in reply or reply["result"].get("isError"):
            raise RuntimeError(f"{method} gave {reply}")
        return reply["result"]

    def call(self, tool: str, **arguments: object) -> Any:
        return self.ask("tools/call", name=tool, arguments=arguments)


@contextmanager
def connected(command: Sequence[str | Path], env: dict[str, str] | None) -> Iterator[Session]:
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=env) as process:
        session, caller = Session(process), {"name": "benchmark", "version": "1"}
        session.ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=caller)
        session.send(method="notifications/initialized")
        yield session
