"""How long real transcripts take until their words can be found, beside agentsview."""

import argparse
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks import PROGRAM
from benchmarks.peers.agentsview import agentsview
from benchmarks.real_chats import unpack
from benchmarks.store import Store, running
from benchmarks.usage import cost_of
from benchmarks.workspace import workspace
from scripts.throwaway import download_cache

_FOLDERS = {"claude-code": ".claude/projects", "codex": ".codex", "gemini-cli": ".gemini/tmp"}


def _import(store: Store, home: Path) -> None:
    store.run("import", home)
    store.wait_until_indexed()


def _capture(store: Store, home: Path) -> None:
    for source, folder in _FOLDERS.items():
        store.run("sources", "enable", source, home / folder)
    store.wait_until_indexed()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.real_import", description=__doc__)
    parser.add_argument("chats", type=Path, help="a .tar.gz of a home folder with transcripts")
    parser.add_argument("--agentsview", type=Path, metavar="VENV", help="where it is installed")
    parser.add_argument("--rounds", type=int, default=3, help="runs for each median")
    options = parser.parse_args()
    costs = defaultdict(list)
    with workspace(None) as work, download_cache(PROGRAM) as cache:
        unpack(options.chats, home := work.empty_folder("chats"))
        for _ in range(options.rounds):
            for name, load in {"import": _import, "sources enable": _capture}.items():
                with running(work.empty_folder("data"), cache, model=False) as store:
                    cost = cost_of(partial(load, store, home), store.daemon)
                    messages = store.chatmem.json("status")["messages"]
                costs[f"chatmem {name}, {messages:,} messages"].append(cost)
            if options.agentsview:
                unpack(options.chats, peer_home := work.empty_folder("agentsview"))
                with agentsview(options.agentsview.resolve(), peer_home) as peer:
                    costs["agentsview"].append(peer.load())
    for name, runs in costs.items():
        wall, cpu = (median(run[clock] for run in runs) for clock in ("wall", "cpu"))
        print(f"{name}: {wall:.1f} s, {cpu:.1f} CPU s")


if __name__ == "__main__":
    main()
