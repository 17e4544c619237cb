"""Timing searches side by side, and while the daemon is busy."""

import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from pathlib import Path
from random import Random

import numpy as np
import psutil

from benchmarks import PROGRAM
from benchmarks.store import Store, is_degraded, search
from benchmarks.usage import wait_until_idle

Search = Callable[[str], Sequence[object]]

_WARM_UP = ("how do I cook rice", "read_config", "plans for the weekend")
_PAUSE_SECONDS = 0.05


def side_by_side(systems: Mapping[str, Search], queries: list[str]) -> dict[str, dict[str, float]]:
    """Every system gets each query in turn, so that other load weighs on all alike."""
    random = Random(0)
    seconds: dict[str, list[float]] = {name: [] for name in systems}
    answered = dict.fromkeys(systems, 0)
    for query in _WARM_UP:
        for ask in systems.values():
            ask(query)
    for query in queries:
        for name in random.sample(list(systems), len(systems)):
            started = time.perf_counter()
            answered[name] += bool(systems[name](query))
            seconds[name].append(time.perf_counter() - started)
    return {
        name: _summary(times) | {"answered": answered[name] / len(times)}
        for name, times in seconds.items()
    }


def while_busy(store: Store, queries: list[str], more: Path) -> dict[str, dict[str, float]]:
    """At rest, then while `more` is imported and embedded, then while it is only embedded."""
    upcoming = cycle(queries)
    with store.session() as session:

        def timed() -> float:
            time.sleep(_PAUSE_SECONDS)
            started = time.perf_counter()
            search(session, next(upcoming))
            return time.perf_counter() - started

        for query in queries:
            search(session, query)
        wait_until_idle(store.daemon)
        found = {"at rest": _summary([timed() for _ in queries])}
        command, times = [str(PROGRAM), "import", str(more)], []
        with subprocess.Popen(command, env=store.chatmem.env, stdout=subprocess.DEVNULL) as cli:
            while not is_degraded(search(session, "anything")) and cli.poll() is None:
                time.sleep(_PAUSE_SECONDS)
            while cli.poll() is None:
                times.append(timed())
        found["importing and embedding"] = _summary(times)
        found["embedding"] = _summary([timed() for _ in queries])
    if cli.returncode or not store.chatmem.json("status")["pending_embeddings"]:
        raise SystemExit("The daemon was not busy for the whole measurement.")
    return found


def _summary(seconds: list[float]) -> dict[str, float]:
    p50, p95 = np.percentile(seconds, (50, 95)) * 1000
    return {"p50": p50, "p95": p95, "searches": len(seconds), "load": psutil.getloadavg()[0]}
