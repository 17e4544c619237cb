"""The pieces of Markdown that the reference pages share."""

from collections.abc import Iterable, Sequence

_WARNING = "<!-- Written by `python -m scripts.generate`. Change the code, not this file. -->"


def page(title: str, introduction: str, parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, [f"# {title}", _WARNING, introduction, *parts])) + "\n"


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Leaves out a column that is empty throughout, and so a table with no rows."""
    columns = [column for column in zip(heading, *rows, strict=True) if any(column[1:])]
    if not columns:
        return ""
    first, *rest = (f"| {' | '.join(map(one_line, row))} |" for row in zip(*columns, strict=True))
    return "\n".join([first, "|" + "---|" * len(columns), *rest])


def one_line(text: str) -> str:
    return " ".join(text.split())


def codes(names: Iterable[object]) -> str:
    return ", ".join(f"`{name}`" for name in names)
