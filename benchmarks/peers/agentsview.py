"""agentsview 0.46.1, which searches by words alone."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.peers.sandbox import Sandbox, sandbox
from benchmarks.rpc import Session, connected
from benchmarks.usage import wait_until_idle

_SETTINGS = {
    "DO_NOT_TRACK": "1",
    "AGENTSVIEW_TELEMETRY_ENABLED": "0",
    "AGENTSVIEW_DISABLE_UPDATE_CHECK": "1",
}
_PORT = "8080"  # In its own network, so always free.


class Agentsview:
    # Its ranked full-text search. search_content, the other one, is far slower.
    modes = ("sessions",)

    def __init__(self, program: Path, box: Sandbox) -> None:
        self._program = program
        self.box = box

    def load(self) -> dict[str, float]:
        return self.box.cost_of(self._program, "sync", AGENTSVIEW_NO_DAEMON="1")

    @contextmanager
    def session(self) -> Iterator[Session]:
        # Left to start its own server, `mcp` would leave it running.
        serve = self.box.command(
            self._program, "serve", "--no-browser", "--no-update-check", "--port", _PORT
        )
        with subprocess.Popen(serve, env=self.box.env, stdout=subprocess.DEVNULL) as server:
            try:
                while not self._is_listening():
                    if server.poll() is not None:
                        raise SystemExit("agentsview's server did not start.")
                    time.sleep(0.2)
                wait_until_idle(server.pid)
                with connected(self.box.command(self._program, "mcp"), self.box.env) as session:
                    yield session
            finally:
                server.terminate()

    def _is_listening(self) -> bool:
        sockets = subprocess.check_output(self.box.command("ss", "-ltn"), env=self.box.env)
        return f":{_PORT}".encode() in sockets

    def search(self, session: Session, query: str, mode: str) -> list[str]:
        """The sessions of its hits, best first."""
        reply = session.call(f"search_{mode}", query=query, limit=10)
        hits = reply["structuredContent"]["results"]
        return list(dict.fromkeys(hit["session_id"] for hit in hits or []))


@contextmanager
def agentsview(venv: Path, home: Path) -> Iterator[Agentsview]:
    with sandbox(home, _SETTINGS) as box:
        yield Agentsview(venv / "bin/agentsview", box)
