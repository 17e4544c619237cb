"""Making any text storable, and showing it without letting it act."""

import re

# Compiled on first use by the re module's cache: the relay imports this file as it starts.
_SURROGATES = "[\ud800-\udfff]"
_CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"


def to_utf8(text: str) -> bytes:
    """Encode text, with U+FFFD in place of each lone surrogate."""
    try:
        return text.encode()
    except UnicodeEncodeError:
        return re.sub(_SURROGATES, "\ufffd", text).encode()


def storable(text: str) -> str:
    """Replace NUL and lone surrogates, which Postgres cannot hold, with U+FFFD."""
    if not text.isascii():
        text = to_utf8(text).decode()
    return text.replace("\x00", "\ufffd")


def byte_length(text: str) -> int:
    return len(text) if text.isascii() else len(to_utf8(text))


def stored_size(text: str) -> int:
    """Its bytes once storable: U+FFFD takes two more than the NUL that it replaces."""
    return byte_length(text) + 2 * text.count("\x00")


def head_bytes(text: str, size: int) -> str:
    """The longest start of `text` that takes at most `size` bytes."""
    return text[:size].encode()[:size].decode(errors="ignore")


def inert(text: str) -> str:
    """Spell out the control characters that a terminal would obey."""
    lines = "\n".join(text.splitlines())
    return re.sub(_CONTROLS, lambda found: ascii(found[0])[1:-1], lines)


def one_line(text: str, width: int = 200) -> str:
    line = inert(" ".join(text[: width * 8].split()))
    return line if len(line) <= width else line[: width - 1] + "…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def percent(ratio: float) -> str:
    """Rounded down, so that a miss never reads as a pass."""
    return f"{int(ratio * 1000 + 1e-6) / 10:g}%"


def quoted(text: str) -> str:
    """Marked line by line, so that it cannot pass for the frame around it."""
    return "\n".join(f"> {line}" for line in inert(text).split("\n"))
