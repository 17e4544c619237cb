"""Making any text storable, and safe to show to a terminal or a model."""

import re

# Compiled on first use by the re module's cache: the relay imports this file as it starts.
_SURROGATES = "[\ud800-\udfff]"
_REORDERING = "\u202a-\u202e\u2066-\u2069"
_CONTROLS = f"\r(?!\n)|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f{_REORDERING}]"
# Tags, which spell ASCII that a model reads, and other characters that no writing needs.
_UNSEEN = "\U000e0000-\U000e0fff\u2061-\u2065\u206a-\u206f\ufff9-\ufffb\U0001d173-\U0001d17a"
# Joiners, marks, fillers and selectors. Writing needs up to two in a row; more carry a code.
_JOINING = (
    "\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u2060\u3164"
    "\ufe00-\ufe0f\ufeff\uffa0"
)
_INVISIBLE_RUN = f"[{_UNSEEN}{_JOINING}]+"
_IDEOGRAPH = "[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"
# The only flags that are written with tags.
_FLAGS = ("gbeng", "gbsct", "gbwls")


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


def visible(text: str) -> str:
    """With U+FFFD in place of what a model would read, but a person would not see as it is."""
    if text.isascii():
        return text
    return re.sub(_INVISIBLE_RUN, _unhidden, re.sub(f"[{_REORDERING}]+", "\ufffd", text))


def _unhidden(found: re.Match[str]) -> str:
    run = found[0]
    before = found.string[max(found.start() - 1, 0) : found.start()]
    kept = _needed_start(run, before)
    rest = run.removeprefix(kept)
    return run if re.fullmatch(f"[{_JOINING}]{{0,2}}", rest) else f"{kept}\ufffd"


def _needed_start(run: str, before: str) -> str:
    """The tags of a flag, or the selector that picks a form of an ideograph."""
    if before == "\U0001f3f4":
        for name in _FLAGS:
            tags = "".join(chr(0xE0000 + ord(each)) for each in f"{name}\x7f")
            if run.startswith(tags):
                return tags
    is_selector = "\U000e0100" <= run[0] <= "\U000e01ef"
    return run[0] if is_selector and re.match(_IDEOGRAPH, before) else ""


def harmless(text: str) -> str:
    """Spell out the control characters that a terminal would obey, and mark what is invisible."""
    return visible(re.sub(_CONTROLS, lambda found: ascii(found[0])[1:-1], text))


def inert(text: str) -> str:
    """Harmless, and with every kind of line break made a plain one."""
    if text.isascii() and text.isprintable():
        return text
    return harmless("\n".join(text.splitlines()))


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


def labelled(width: int = 200, **values: object) -> list[str]:
    shown = {label: str(value) for label, value in values.items() if value is not None}
    return [f"{label}: {one_line(value, width)}" for label, value in shown.items()]
