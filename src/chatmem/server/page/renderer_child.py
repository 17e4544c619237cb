"""The child of renderer.py: a line of JSON in, a line out. It imports nothing of chatmem."""

import faulthandler
import html
import json
import os
import re
import select
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from itertools import groupby
from typing import Any
from xml.etree.ElementTree import Element

_IDLE_SECONDS = 120
# On a busy machine, the clock runs faster than CPU time.
_WAITING_FACTOR = 6
_MEMORY_BYTES = 1024**3
_LONGEST_SVG = 2_000_000
# The first that fits names the class in the style sheet.
_KINDS = {
    "Token.Comment": "comment",
    "Token.Keyword": "keyword",
    "Token.Operator.Word": "keyword",
    "Token.Literal.String": "string",
    "Token.Literal.Number": "number",
    "Token.Name.Builtin": "number",
    "Token.Name.Function": "name",
    "Token.Name.Class": "name",
    "Token.Name.Tag": "name",
    "Token.Generic.Inserted": "string",
    "Token.Generic.Deleted": "keyword",
}
# Mermaid's own begin with one that is nearly black.
_DARK_SLICES = (
    *("#1f7a6e", "#9a5b1e", "#3d63b0", "#a23f72", "#5c7a24", "#7452b0"),
    *("#a8453c", "#24739a", "#80701c", "#8d479c", "#2f7d45", "#66707a"),
)
# Nothing that links, loads or styles.
_MATH_TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "mstyle"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mpadded", "mphantom"),
    *("mtable", "mtr", "mtd", "menclose"),
}
_MATH_ATTRIBUTES = {
    *("display", "displaystyle", "scriptlevel", "mathvariant", "linethickness", "columnalign"),
    *("accent", "accentunder", "fence", "form", "largeop", "movablelimits", "stretchy"),
    *("lspace", "rspace", "minsize", "maxsize", "width", "notation"),
}
_CHARACTER_REFERENCE = re.compile(r"&#x[0-9A-Fa-f]+;")


def code(source: str, language: str) -> list[tuple[str, str]]:
    """The source in runs, each as its kind and its text."""
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        lexer = get_lexer_by_name(language, stripnl=False, ensurenl=False)
    except ClassNotFound:
        return [("", source)]
    runs = groupby(lexer.get_tokens(source), lambda token: _kind(str(token[0])))
    return [(kind, "".join(text for _, text in run)) for kind, run in runs]


def _kind(token: str) -> str:
    return next((kind for start, kind in _KINDS.items() if token.startswith(start)), "")


def formulas(wanted: list[dict[str, Any]]) -> list[dict[str, Any] | None]:
    """Each as a tree of MathML, or None if it cannot be read."""
    from latex2mathml.converter import convert_to_element

    trees: list[dict[str, Any] | None] = []
    for each in wanted:
        try:
            display = "block" if each["display"] else "inline"
            # The library knows this layout only under its other name.
            source = each["source"].replace("{aligned}", "{align*}")
            trees.append(_math_tree(convert_to_element(source, display=display)))
        except Exception:  # The library's errors share no base class.
            trees.append(None)
    return trees


def _math_tree(element: Element) -> dict[str, Any]:
    if element.text == "&":
        raise ValueError("the columns of an unknown layout would run together.")
    # The library writes symbols as character references.
    text = _CHARACTER_REFERENCE.sub(lambda found: html.unescape(found[0]), element.text or "")
    return {
        "tag": element.tag if element.tag in _MATH_TAGS else "mrow",
        "attributes": {name: given for name, given in element.items() if name in _MATH_ATTRIBUTES},
        "children": [text, *map(_math_tree, element)],
    }


@lru_cache(32)
def diagram(source: str, dark: bool) -> str:
    try:
        import mermaidx
    except ImportError:
        raise ValueError(
            "diagrams need an extra, which Intel Macs lack. Install chatmem again with it: "
            "pip install '.[diagrams]' in its folder."
        ) from None

    config: dict[str, object] = {"securityLevel": "strict", "htmlLabels": False}
    if dark:
        slices = {f"pie{n}": colour for n, colour in enumerate(_DARK_SLICES, start=1)}
        config["themeVariables"] = slices | {"pieOpacity": "1", "pieSectionTextColor": "#fff"}
    svg: str = mermaidx.render(source, theme="dark" if dark else "neutral", config=config).svg()
    if len(svg) > _LONGEST_SVG:
        raise ValueError("the picture is too large.")
    # An image needs a size of its own.
    if box := re.match(r'<svg[^>]* viewBox="\S+ \S+ ([\d.]+) ', svg):
        svg = svg.replace('width="100%"', f'width="{box[1]}"', 1)
    return svg


if sys.platform == "win32":

    def _end_after(seconds: int) -> None:
        """Its watchdog is a C thread, so it ends even a regular expression."""
        faulthandler.cancel_dump_traceback_later()
        if seconds:
            faulthandler.dump_traceback_later(seconds * _WAITING_FACTOR, exit=True)

    def _limit_memory() -> None:
        pass

    def _has_work() -> bool:
        return True  # A pipe cannot be waited on with a timeout.

else:
    import resource

    def _end_after(seconds: int) -> None:
        """Seconds of CPU time; 0 cancels. These signals end even a regular expression."""
        signal.setitimer(signal.ITIMER_PROF, seconds)
        signal.alarm(seconds * _WAITING_FACTOR)

    def _limit_memory() -> None:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
        # A core file would hold the chat.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    def _has_work() -> bool:
        return bool(select.select([sys.stdin], [], [], _IDLE_SECONDS)[0])


def serve(job: Callable[..., object], seconds: int) -> None:
    _limit_memory()
    replies, sys.stdout = sys.stdout, sys.stderr
    while _has_work() and (line := sys.stdin.readline()):
        _end_after(seconds)
        try:
            reply = {"result": job(**json.loads(line))}
        except Exception as error:
            said = str(error).partition("\n")[0].rpartition("Error: ")[2].rstrip(":")
            reply = {"error": said[:200] or type(error).__name__}
        _end_after(0)
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    jobs: dict[str, Callable[..., object]] = {
        "code": code,
        "formulas": formulas,
        "diagram": diagram,
    }
    serve(jobs[sys.argv[1]], int(sys.argv[2]))
    os._exit(0)  # Without waiting on the thread that QuickJS runs in.
