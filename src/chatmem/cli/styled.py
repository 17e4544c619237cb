"""Printing lines in colour. rich is slow to import, so it is left the unusual cases."""

import os
import sys
from collections.abc import Sequence

from chatmem.cli import terminal

# A piece of text, and its style in rich's words.
Span = tuple[str, str]

_CODES = {"bold": "1", "dim": "2", "green": "32", "yellow": "33", "magenta": "35", "cyan": "36"}
_COLOUR_SETTINGS = ("NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE")


def print_line(*spans: Span) -> None:
    if _needs_rich(spans):
        from rich.text import Text

        terminal.console().print(Text.assemble(*spans))
    elif sys.stdout.isatty():
        print("".join(_coloured(*span) for span in spans))
    else:
        print("".join(text for text, _ in spans))


def _needs_rich(spans: Sequence[Span]) -> bool:
    if sys.platform == "win32" or any(name in os.environ for name in _COLOUR_SETTINGS):
        return True
    # rich turns tabs into spaces, by the width of each character before them.
    has_tabs = any("\t" in text for text, _ in spans)
    return has_tabs or os.environ.get("TERM", "").lower() in ("dumb", "unknown")


def _coloured(text: str, style: str) -> str:
    codes = ";".join(_CODES[word] for word in style.split())
    if not codes:
        return text
    # Each line by itself, for a pager that shows only some of them.
    return "\n".join(line and f"\x1b[{codes}m{line}\x1b[0m" for line in text.split("\n"))
