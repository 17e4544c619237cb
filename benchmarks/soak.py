"""Memory while eight clients write and search for a long time, and the processor at rest."""

import argparse
import os
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

from benchmarks import PROGRAM
from benchmarks.store import Store, running, search
from benchmarks.usage import cpu_seconds, family, megabytes, wait_until_idle
from benchmarks.workspace import workspace
from scripts.throwaway import download_cache

_CLIENTS = 8
_REPORTS = 10
_IDLE_SECONDS = 120
_PAUSE_SECONDS = 2.0
_OPENING = {"model": "none", "provider": "none", "client_id": "benchmark"}


def _client(store: Store, seed: int, until: float) -> int:
    """Returns how many calls it made."""
    random, rounds = Random(seed), 0

    def words(count: int) -> str:
        return " ".join(f"w{int(20_000 ** random.random())}" for _ in range(count))

    with store.session() as session:
        while time.monotonic() < until:
            if rounds % 30 == 0:
                chat = _OPENING
            reply = session.call("record_message", role="user", content=words(25), **chat)
            chat = {"conversation_id": reply["structuredContent"]["conversation_id"]}
            search(session, words(3))
            session.call("get_conversation", **chat)
            rounds += 1
            time.sleep(random.uniform(0, 2 * _PAUSE_SECONDS))
    return 3 * rounds


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    seconds = 60 * parser.parse_args().minutes
    with (
        download_cache(PROGRAM) as cache,
        workspace(None) as work,
        running(work.path / "data", cache) as store,
        ThreadPoolExecutor(_CLIENTS) as pool,
    ):
        store.run("sources", "enable", "claude-code", work.empty_folder("watched"))
        until = time.monotonic() + seconds
        clients = [pool.submit(_client, store, seed, until) for seed in range(_CLIENTS)]
        for number in range(1, _REPORTS + 1):
            time.sleep(seconds / _REPORTS)
            daemon, *postgres = family(store.daemon)
            print(
                f"minute {number * seconds / _REPORTS / 60:g}: private MB of the daemon "
                f"{megabytes([daemon])['private']:.0f}, of Postgres "
                f"{megabytes(postgres)['private']:.0f}; {daemon.num_threads()} threads, "
                f"{len(os.listdir(f'/proc/{daemon.pid}/fd'))} open files",
                flush=True,
            )
        print(f"{sum(client.result() for client in clients):,} calls, none failed")
        wait_until_idle(store.daemon)
        with store.session():
            before = cpu_seconds(family(store.daemon))
            time.sleep(_IDLE_SECONDS)
            share = (cpu_seconds(family(store.daemon)) - before) / _IDLE_SECONDS
        print(f"at rest, with a client connected and a folder watched: {share:.2%} of a core")


if __name__ == "__main__":
    main()
