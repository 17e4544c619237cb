"""How soon `chatmem mcp` lists its tools and a search answers, and the relay's memory."""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import psutil

from benchmarks import PROGRAM
from benchmarks.rpc import connected
from scripts.throwaway import Chatmem, download_cache, throwaway_home

_CALLS = 100
_CHATS = 200
_QUERY = "why was the release plan changed"


def _bare_seconds(chatmem: Chatmem) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", "pass"], env=chatmem.env, check=True)
    return time.perf_counter() - started


def _listing_seconds(chatmem: Chatmem) -> float:
    started = time.perf_counter()
    with connected([chatmem.program, "mcp"], chatmem.env) as relay:
        relay.ask("tools/list")
        elapsed = time.perf_counter() - started
        # Lets a starting daemon finish, so that it cannot run on into the next round.
        relay.call("list_conversations")
    return elapsed


def _compare(chatmem: Chatmem, rounds: int, prepare: Callable[[], object]) -> str:
    """Interleaved, so that other load weighs on both alike."""
    bare, listing = [], []
    for _ in range(rounds):
        prepare()
        bare.append(_bare_seconds(chatmem))
        listing.append(_listing_seconds(chatmem))
    ours, floor = 1000 * median(listing), 1000 * median(bare)
    return f"{ours:.1f} ms, {ours / floor:.1f}x the {floor:.1f} ms of `python -c pass`"


def _relay_megabytes(chatmem: Chatmem) -> float:
    with connected([chatmem.program, "mcp"], chatmem.env) as relay:
        note = {"role": "user", "model": "none", "provider": "none", "client_id": "benchmark"}
        for number in range(_CALLS // 2):
            relay.call(
                "record_message", content=f"Note {number} on the release plan. " * 20, **note
            )
            relay.call("search_history", query="release plan")
        return psutil.Process(relay.pid).memory_info().rss / 1e6


def _fill(chatmem: Chatmem) -> None:
    chats = [
        {
            "chatmem": 1,
            "messages": [
                {"role": "user", "content": f"What is the release plan for version {number}?"},
                {"role": "assistant", "content": f"It moved by {number} days, for the audit."},
            ],
        }
        for number in range(_CHATS)
    ]
    archive = "\n".join(map(json.dumps, chats)).encode()
    command = [str(chatmem.program), "import", "--stdin"]
    subprocess.run(command, input=archive, env=chatmem.env, check=True, capture_output=True)
    chatmem.wait_for_embeddings()


def _search_by_command(chatmem: Chatmem) -> tuple[float, str]:
    """The seconds from spawn to the result, and its notice."""
    command = [str(chatmem.program), "search", _QUERY]
    started = time.perf_counter()
    done = subprocess.run(command, env=chatmem.env, check=True, capture_output=True)
    seconds = time.perf_counter() - started
    if not done.stdout.startswith(b"1. "):
        raise SystemExit(f"{chatmem.program} found nothing.")
    return seconds, done.stderr.decode()


def _search_over_mcp(chatmem: Chatmem) -> tuple[float, str]:
    started = time.perf_counter()
    with connected([chatmem.program, "mcp"], chatmem.env) as relay:
        result = relay.call("search_history", query=_QUERY)["structuredContent"]
        seconds = time.perf_counter() - started
    if not result["hits"]:
        raise SystemExit(f"{chatmem.program} found nothing.")
    return seconds, result.get("notice", "")


def _compare_searches(
    installs: list[Chatmem],
    rounds: int,
    search: Callable[[Chatmem], tuple[float, str]],
    *,
    is_cold: bool,
) -> str:
    """Ours first. The installs take turns, so that other load weighs on both alike."""
    if is_cold:
        for chatmem in installs:
            chatmem.json("stop")
    runs: list[list[tuple[float, str]]] = [[] for _ in installs]
    for _ in range(rounds):
        for chatmem, own in zip(installs, runs, strict=True):
            own.append(search(chatmem))
            if is_cold:
                chatmem.json("stop")
    ours, *others = (1000 * median(seconds for seconds, _ in own) for own in runs)
    line = f"{ours:.0f} ms"
    for other in others:
        line += f", {ours / other:.2f} of the other's {other:.0f} ms"
    by_words = sum("by words only" in notice for _, notice in runs[0])
    return f"{line}; {by_words} of our {rounds} by words only"


def _print_searches(programs: list[Path], cache: Path, rounds: int) -> None:
    with ExitStack() as homes:
        installs = [homes.enter_context(throwaway_home(program, cache)) for program in programs]
        for chatmem in installs:
            _fill(chatmem)
        print(f"Spawn to the result of a search in {2 * _CHATS} messages, median of {rounds}")
        for label, search, is_cold in [
            ("`chatmem search`, warm daemon:   ", _search_by_command, False),
            ("`chatmem search`, stopped daemon:", _search_by_command, True),
            ("`chatmem mcp`, stopped daemon:   ", _search_over_mcp, True),
        ]:
            print(f"  {label} {_compare_searches(installs, rounds, search, is_cold=is_cold)}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.startup", description=__doc__)
    parser.add_argument("--rounds", type=int, default=15, help="spawns for each median")
    parser.add_argument(
        "--against", type=Path, help="another install's `chatmem`, to time its searches too"
    )
    options = parser.parse_args()
    rounds = options.rounds
    if options.against and not options.against.is_file():
        parser.error(f"--against: there is no program at {options.against}")
    if rounds < 1:
        parser.error("--rounds must be at least 1")
    with download_cache(PROGRAM) as cache, throwaway_home(PROGRAM, cache) as chatmem:
        chatmem.json("init")
        print(f"Spawn to tools/list, median of {rounds}")
        print(f"  warm daemon:    {_compare(chatmem, rounds, lambda: None)}")
        stopped = _compare(chatmem, rounds, lambda: chatmem.json("stop"))
        print(f"  stopped daemon: {stopped}")
        resident = _relay_megabytes(chatmem)
        print(f"Relay RSS after {_CALLS} calls: {resident:.1f} MB")
        chatmem.json("stop")
        others = [options.against.absolute()] if options.against else []
        _print_searches([PROGRAM, *others], cache, rounds)


if __name__ == "__main__":
    main()
