"""Starting a command, and how its failures reach the terminal."""

import gc
import os
import sys

from chatmem.records.errors import ChatmemError
from chatmem.records.text import inert

_INTERRUPTED = 130


def run(arguments: list[str]) -> None:
    for stream in (sys.stdout, sys.stderr):
        # A pipe on Windows would get a code page that lacks most characters.
        encoding = "utf-8" if sys.platform == "win32" else None
        stream.reconfigure(encoding=encoding, errors="replace")  # type: ignore[union-attr]
    try:
        try:
            _dispatch(arguments or ["--help"])
        finally:
            sys.stdout.flush()
            # Python would otherwise walk every object as it exits.
            gc.freeze()
    except BrokenPipeError:
        os._exit(1)  # The reader has seen enough; flushing at exit would only fail again.
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except (ChatmemError, OSError) as error:
        sys.exit(f"chatmem: {inert(str(error))}")


def _dispatch(arguments: list[str]) -> None:
    """Importing typer takes longer than a search does, and one with no flags has no need of it."""
    name, *rest = arguments
    words = [word for word in rest if word != "--json"]
    if name == "search" and words and not any(word.startswith("-") for word in words):
        from chatmem.cli.hits import print_search
        from chatmem.cli.opening import open_memory

        print_search(open_memory(), {"query": " ".join(words)}, as_json="--json" in rest)
    else:
        from chatmem.cli._tree import run_command

        run_command(arguments)
