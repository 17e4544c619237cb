"""A chatmem in a directory that outlives its daemon."""

import subprocess
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit

from benchmarks import PROGRAM
from benchmarks.rpc import Session, connected
from benchmarks.transcripts import PROJECTS
from benchmarks.usage import cost_of
from chatmem.host.paths import Paths
from chatmem.rpc.api import Api
from chatmem.search.searching import WEAK_NOTICE
from scripts.throwaway import Chatmem, throwaway_home


@dataclass(frozen=True)
class Store:
    chatmem: Chatmem
    paths: Paths
    daemon: int

    def session(self) -> AbstractContextManager[Session]:
        return connected([PROGRAM, "mcp"], self.chatmem.env)

    def run(self, *arguments: str | Path) -> None:
        command: list[str | Path] = [PROGRAM, *arguments]
        subprocess.run(command, env=self.chatmem.env, stdout=subprocess.DEVNULL, check=True)

    def capture(self, home: Path) -> dict[str, float]:
        """The cost of capturing the transcripts in `home`, until words find all of them."""

        def work() -> None:
            self.run("sources", "enable", "claude-code", home / PROJECTS)
            self.wait_until_indexed()

        return cost_of(work, self.daemon)

    def wait_until_indexed(self) -> None:
        # Without `start` it only waits for the indexes, and costs less than repeated searches.
        while (state := Api(self.paths).post("reindex", {}))["done"] < state["total"]:
            pass


def is_degraded(reply: dict[str, Any]) -> bool:
    return reply.get("notice") not in (None, WEAK_NOTICE)


def search(session: Session, query: str, **options: object) -> Any:
    return session.call("search_history", query=query, **options)["structuredContent"]


@contextmanager
def running(data: Path, cache: Path, *, model: bool = True) -> Iterator[Store]:
    paths = Paths(str(data), str(cache))
    paths.prepare()
    with throwaway_home(PROGRAM, cache) as chatmem:
        assert chatmem.env
        chatmem.env["CHATMEM_HOME"] = paths.data
        Path(paths.config).write_text(tomlkit.dumps({"embedding": model}))
        chatmem.json("list")
        yield Store(chatmem, paths, chatmem.json("status")["daemon"]["pid"])
