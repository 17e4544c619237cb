"""Markdown as a tree of elements, so that the page never has to parse HTML."""

import re
from collections.abc import Iterator
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

# Text, or {"tag", "children"} and at most one of "href", "language" and "start".
Node = str | dict[str, Any]

_LONGEST = 50_000
_DEEPEST = 40
_PARSER = (
    MarkdownIt("commonmark", {"html": False, "maxNesting": _DEEPEST})
    .enable(["strikethrough", "table"])
    # Otherwise a line like "[1]: source" would vanish.
    .disable("reference")
)
_FOLLOWABLE = re.compile(r"https?://|mailto:", re.IGNORECASE)


def markdown_tree(text: str) -> list[Node] | None:
    """None for what is better shown as it was written."""
    if len(text) > _LONGEST:
        return None
    tokens = list(_flattened(_PARSER.parse(text)))
    # The parser drops what is nested past its limit.
    if any(token.level >= _DEEPEST - 1 for token in tokens):
        return None
    opened: list[list[Node]] = [[]]
    for token in tokens:
        if token.hidden:
            continue
        if token.nesting > 0:
            element = _opening(token)
            opened[-1].append(element)
            opened.append(element["children"])
        elif token.nesting < 0:
            opened.pop()
        else:
            opened[-1].append(_leaf(token))
    return opened[0]


def _flattened(tokens: list[Token]) -> Iterator[Token]:
    for token in tokens:
        yield from (token.children or []) if token.type == "inline" else [token]


def _opening(token: Token) -> dict[str, Any]:
    if token.tag == "a":
        return _link(str(token.attrs["href"]), [])
    start = {"start": token.attrs["start"]} if "start" in token.attrs else {}
    return {"tag": token.tag, "children": [], **start}


def _link(address: str, children: list[Node]) -> dict[str, Any]:
    if _FOLLOWABLE.match(address):
        return {"tag": "a", "href": address, "children": children}
    return {"tag": "span", "children": children}


def _leaf(token: Token) -> Node:
    match token.type:
        case "fence" | "code_block":
            language = next(iter(token.info.lower().split()), "")[:40]
            source = token.content.removesuffix("\n")
            return {"tag": "pre", "language": language, "children": [source]}
        case "code_inline":
            return {"tag": "code", "children": [token.content]}
        case "softbreak" | "hardbreak" | "hr":
            return {"tag": token.tag, "children": []}
        case "image":
            return f"![{token.content}]({str(token.attrs['src'])[:200]})"
    return token.content
