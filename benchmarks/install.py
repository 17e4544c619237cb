"""How long the quickstart takes with nothing cached, and what it leaves on the disk."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from scripts.installing import ROOT
from scripts.throwaway import network_settings, scratch_directory

_PLACES = {"environment": ".local/share/chatmem-app", "Postgres and model": ".cache/chatmem"}


def _megabytes(folder: Path) -> int:
    """As `du -sm` counts them."""
    return int(subprocess.check_output(["du", "-sm", folder]).split()[0])


def _run_once(checkout: Path) -> tuple[float, dict[str, int]]:
    with scratch_directory() as home:
        env = network_settings() | {k: v for k, v in os.environ.items() if k.startswith("PIP_")}
        # Without the user's PATH, so that an installed uv gives no head start.
        env |= {"HOME": str(home), "PATH": os.defpath}
        env["CHATMEM_CACHE"] = str(home / _PLACES["Postgres and model"])
        # Not a virtual environment's Python, whose packages a new user would not have.
        command = [os.path.realpath(sys.executable), str(checkout / "scripts/quickstart.py")]
        started = time.perf_counter()
        done = subprocess.run(command, env=env, capture_output=True, text=True)
        seconds = time.perf_counter() - started
        if done.returncode or "Yellow monstera leaves" not in done.stdout:
            raise SystemExit(f"The quickstart of {checkout} failed:\n{done.stdout}{done.stderr}")
        sizes = {name: _megabytes(home / place) for name, place in _PLACES.items()}
        sizes["elsewhere in the home"] = max(0, _megabytes(home) - sum(sizes.values()))
        return seconds, sizes


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.install", description=__doc__)
    parser.add_argument("--against", type=Path, help="another checkout, to measure in turn")
    parser.add_argument("--rounds", type=int, default=3, help="runs for each median")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if options.against and not (options.against / "scripts/quickstart.py").is_file():
        parser.error(f"{options.against} is no checkout of chatmem")
    checkouts = [ROOT, options.against.resolve()] if options.against else [ROOT]
    times: list[list[float]] = [[] for _ in checkouts]
    for _ in range(options.rounds):
        for checkout, taken in zip(checkouts, times, strict=True):
            seconds, sizes = _run_once(checkout)
            taken.append(seconds)
            on_disk = ", ".join(f"{name} {size} MB" for name, size in sizes.items())
            print(f"{checkout}: {seconds:.1f} s; {on_disk}", flush=True)
    ours = median(times[0])
    print(f"Median of {options.rounds}: {ours:.1f} s")
    if options.against:
        theirs = median(times[1])
        print(f"That is {ours / theirs:.2f} of the {theirs:.1f} s of {options.against}")


if __name__ == "__main__":
    main()
