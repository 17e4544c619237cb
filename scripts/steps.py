"""Running a slow command under a title, with its latest line and the time that it has taken."""

import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path

# A terminal's line is written over. A log gets a new one, so seldom.
_TERMINAL_SECONDS, _LOG_SECONDS = 0.2, 10


def run_step(
    title: str, command: Sequence[str | Path], env: dict[str, str] | None = None
) -> str | None:
    """All that the command printed if it failed, and otherwise None."""
    on_terminal = sys.stderr.isatty()
    started = time.monotonic()
    lines = [""]

    def show(detail: str, end: str = "\n") -> None:
        line = f"{title} ... {time.monotonic() - started:.0f} s  {detail}".rstrip()
        if on_terminal:
            width = shutil.get_terminal_size().columns - 1
            line = f"\r{line[:width]:{width}}"
        print(line, end=end, file=sys.stderr, flush=True)

    if not on_terminal:
        print(f"{title} ...", file=sys.stderr, flush=True)
    with subprocess.Popen(
        command,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as child:

        def read() -> None:
            for line in child.stdout or []:
                lines.append(line)

        reader = threading.Thread(target=read, daemon=True)
        reader.start()
        while True:
            reader.join(_TERMINAL_SECONDS if on_terminal else _LOG_SECONDS)
            if not reader.is_alive():
                break
            show(lines[-1].strip(), end="" if on_terminal else "\n")
    show("failed" if child.returncode else "done")
    return "".join(lines) if child.returncode else None
