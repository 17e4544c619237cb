"""The tags with which clients wrap injected context, and sometimes the person's words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_SPACE = re.compile(r"\s*")
_ENDS_A_LINE = re.compile(r"[ \t\r]*(?:\n|\Z)|<")
_LONGEST_FENCE = 10
_QUOTES = "`'\"(["


class _Span(NamedTuple):
    tag: str
    start: int
    end: int


def without_spans(text: str, tags: tuple[str, ...], *, between: bool = True) -> str:
    return split_spans(text, tags, between=between)[1]


def split_spans(
    text: str, tags: tuple[str, ...], *, between: bool = True
) -> tuple[list[tuple[str, str]], str]:
    """Each <tag>…</tag> that lies where a client puts one, with its tag; and the rest.

    That is at the start, at the end or, with `between`, on lines of its own. One in a sentence or
    in a code fence is someone's words, and so is a tag that is never closed.
    """
    if "<" not in text or not any(f"<{tag}" in text for tag in tags):
        return [], text
    spans = list(_placed_spans(text, tags))
    gap_starts = [0, *(span.end for span in spans)]
    gap_ends = [*(span.start for span in spans), len(text)]
    gaps = [text[start:end] for start, end in zip(gap_starts, gap_ends, strict=True)]
    worded = [number for number, gap in enumerate(gaps) if gap.strip()]
    if not between and worded:
        first, last = worded[0], worded[-1]
        gaps = [text[gap_starts[first] : gap_ends[last]]]
        spans = spans[:first] + spans[last:]
    cut = [(span.tag, text[span.start : span.end]) for span in spans]
    return cut, "".join(gaps).strip() if cut else text


def _placed_spans(text: str, tags: tuple[str, ...]) -> Iterator[_Span]:
    marks = re.compile(
        rf"^[ \t]*(?P<fence>```++(?=[^`\n]*$)|~~~+)|<(?P<tag>{'|'.join(tags)})(?: [^<>]*)?>",
        re.MULTILINE,
    )
    closings = _Closings(text)
    place = 0
    last_end = -1
    opening_ends = _past_space(text, 0)
    text_ends = len(text.rstrip())
    while found := marks.search(text, place):
        place = found.end()
        if found["fence"]:
            place = closings.of_fence(found["fence"], place) or place
        elif end := closings.of_tag(found["tag"], place):
            start, before = found.start(), text[found.start() - 1 : found.start()]
            ends_a_line = bool(_ENDS_A_LINE.match(text, end))
            if start == opening_ends:
                # Not a sentence that names the two tags.
                is_placed = ends_a_line or text[place] != " "
            elif start == last_end or _begins_a_line(text, start):
                is_placed = ends_a_line
            else:
                # A client that adds one to the last line leaves no space.
                is_placed = end == text_ends and not before.isspace() and before not in _QUOTES
            if is_placed:
                yield _Span(found["tag"], start, end)
                place = last_end = end
                if start == opening_ends:
                    opening_ends = _past_space(text, end)


class _Closings:
    """Where things end, or 0. Each search is remembered, which keeps the time linear."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._found: dict[str, int] = {}

    def of_tag(self, tag: str, start: int) -> int:
        return self._next(f"</{tag}>", start)

    def of_fence(self, fence: str, start: int) -> int:
        return self._next(rf"^[ \t]*{fence[:_LONGEST_FENCE]}+[ \t\r]*$", start)

    def _next(self, pattern: str, start: int) -> int:
        if pattern not in self._found or 0 < self._found[pattern] <= start:
            found = re.compile(pattern, re.MULTILINE).search(self._text, start)
            self._found[pattern] = found.end() if found else 0
        return self._found[pattern]


def _past_space(text: str, place: int) -> int:
    found = _SPACE.match(text, place)
    return found.end() if found else place


def _begins_a_line(text: str, place: int) -> bool:
    while place and text[place - 1] in " \t":
        place -= 1
    return not place or text[place - 1] == "\n"


def without_spans_anywhere(text: str, tags: tuple[str, ...]) -> str:
    """Cuts spans inside a sentence too, so never use it on what a person or a model said."""
    if "<" not in text:
        return text
    original = text
    for tag in tags:
        kept, start, closing = [], 0, f"</{tag}>"
        opening = re.compile(rf"(?<!`)<{tag}(?: [^<>]*)?>")
        while found := opening.search(text, start):
            end = text.find(closing, found.end())
            if end < 0:
                break
            kept.append(text[start : found.start()])
            start = end + len(closing)
        text = "".join(kept) + text[start:]
    return text if text == original else text.strip()


def inside(text: str, tag: str) -> str | None:
    """What lies between the first <tag> and the last </tag>."""
    found = re.search(rf"<{tag}(?: [^<>]*)?>", text)
    end = text.rfind(f"</{tag}>")
    return text[found.end() : end].strip() if found and end >= found.end() else None


def leading_spans(text: str, tags: tuple[str, ...]) -> tuple[list[str], str]:
    """Each <tag>…</tag> with which the text opens, and the rest. A span further on is a quote."""
    opening = re.compile(rf"\s*(<({'|'.join(tags)})(?: [^<>]*)?>)")
    spans, start = [], 0
    while found := opening.match(text, start):
        end = text.find(f"</{found[2]}>", found.end())
        if end < 0:
            break
        start = end + len(f"</{found[2]}>")
        spans.append(text[found.start(1) : start])
    return spans, text[start:].strip() if spans else text
