"""Writing for people and for scripts. Stored text is never taken as markup or control codes."""

import json
import math
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from chatmem.records.errors import InvalidInput
from chatmem.records.text import inert

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_result(as_json: bool, result: object, *lines: str) -> None:
    """The result for a script, or the lines for a person."""
    if as_json:
        print_json(result)
    else:
        print(inert("\n".join(lines)))


def warn(text: str) -> None:
    print(inert(text), file=sys.stderr)


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def confirm(question: str, default: bool) -> bool:
    import typer

    return typer.confirm(question, default, err=True)


def is_attended() -> bool:
    """Whether a person is at the keyboard, wherever the output goes."""
    if not (sys.stdin and sys.stdin.isatty()):
        return False
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        # NUL passes for a terminal there, but has no console mode.
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(sys.stdin.fileno()))
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
    return True


@contextmanager
def on_screen() -> Iterator[None]:
    """All that is printed goes to the person's terminal, or else to standard error."""
    with ExitStack() as stack:
        screen = sys.stderr
        if is_attended() and not screen.isatty():
            with suppress(OSError):
                screen = stack.enter_context(_open_screen())
        with redirect_stdout(screen), redirect_stderr(screen):
            yield


def _open_screen() -> TextIO:
    if sys.platform == "win32":
        name = "CONOUT$"
    else:
        name = os.ttyname(sys.stdin.fileno())
        if not os.access(name, os.W_OK):
            # After `su`, the terminal's own name belongs to the first user.
            name = "/dev/tty"
    return open(name, "w", buffering=1, encoding=sys.stderr.encoding, errors="replace")


def ask_before_deleting(question: str, yes: bool, refusal: str) -> None:
    """A person at the keyboard is asked, and a no raises `refusal`. A script is not asked."""
    if yes or not is_attended():
        return
    with on_screen():
        print(f"{inert(question)} [y/N]: ", end="", flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise InvalidInput(refusal)


def ask_before_replacing(file: Path, yes: bool) -> None:
    # An empty file, such as mktemp makes, has nothing to lose.
    if os.path.isfile(file) and (length := file.stat().st_size):
        ask_before_deleting(f"Replace {file} ({size(length)})?", yes, "nothing was written.")


def print_table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    if not rows:
        return
    print(*table_lines(heading, rows), sep="\n")


def table_lines(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(heading, *rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in [heading, *rows]]


def size(byte_count: int) -> str:
    if byte_count >= 1e9:
        return f"{byte_count / 1e9:,.1f} GB"
    if byte_count >= 1e6:
        return f"{byte_count / 1e6:,.1f} MB"
    return f"{math.ceil(byte_count / 1000)} KB"


def console() -> "Console":
    from rich.console import Console

    return Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def role_style(role: str) -> str:
    return {"user": "bold cyan", "assistant": "bold green"}.get(role, "dim")


def progress_bars() -> "Progress":
    """On standard error."""
    from chatmem.cli._progress import Bars

    return Bars()


@contextmanager
def long_work_shown() -> Iterator[Callable[[dict[str, Any]], None]]:
    """Shows the stages that the daemon reports of one call. Most calls end before the first."""
    bars: Progress | None = None
    with ExitStack() as shown:

        def show(stage: dict[str, Any]) -> None:
            nonlocal bars
            from chatmem.cli._progress import Bars

            if not Bars.is_any_shown:
                bars = shown.enter_context(Bars())
            if bars:
                show_stage(bars, stage)

        yield show


def show_stage(bars: "Progress", stage: dict[str, Any]) -> None:
    doing = inert(stage["doing"])
    if [task.description for task in bars.tasks] != [doing]:
        for task_id in bars.task_ids:
            bars.remove_task(task_id)
        bars.add_task(doing, total=None)
    bars.update(bars.task_ids[0], completed=stage["done"], total=stage["total"] or None)


def local_time(iso: str) -> str:
    moment = datetime.fromisoformat(iso)
    # The ends of the calendar do not fit every zone, and Windows has none before 1970.
    with suppress(OverflowError, ValueError, OSError):
        moment = moment.astimezone()
    return moment.strftime("%Y-%m-%d %H:%M")
