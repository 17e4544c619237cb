"""What processes use of the processor and of memory. Linux only."""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import psutil


def family(pid: int) -> list[psutil.Process]:
    process = psutil.Process(pid)
    return [process, *process.children(recursive=True)]


def cpu_seconds(processes: Iterable[psutil.Process]) -> float:
    """With that of their children that have ended."""
    total = 0.0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def megabytes(processes: Iterable[psutil.Process]) -> dict[str, float]:
    """`private` is what no file backs, with Postgres's shared buffers counted once."""
    totals = {"private": 0.0, "rss": 0.0}
    counted = {
        "Pss_Anon:": "private",
        "Pss_Shmem:": "private",
        "SwapPss:": "private",
        "Rss:": "rss",
    }
    for process in processes:
        with suppress(OSError):
            for line in Path(f"/proc/{process.pid}/smaps_rollup").read_text().splitlines():
                name, amount, *_ = line.split()
                if name in counted:
                    totals[counted[name]] += int(amount) * 1024 / 1e6
    return totals


def cost_of(work: Callable[[], object], daemon: int | None = None) -> dict[str, float]:
    """The seconds taken by the commands that `work` runs, and by a daemon and its children."""

    def used() -> float:
        commands = os.times().children_user + os.times().children_system
        return commands + cpu_seconds(family(daemon) if daemon else [])

    before, started = used(), time.perf_counter()
    work()
    wall = time.perf_counter() - started
    return {"cpu": used() - before, "wall": wall, "load": psutil.getloadavg()[0]}


def wait_until_idle(pid: int) -> None:
    """Until the process and its children have used next to nothing for two seconds."""
    before = -1.0
    while (now := cpu_seconds(family(pid))) - before > 0.05:
        before = now
        time.sleep(2)
