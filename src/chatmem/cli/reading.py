"""`chatmem list` and `show`."""

import sys
import textwrap
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import PurePath
from typing import Annotated, Literal

from typer import Argument, Option

from chatmem.cli import terminal
from chatmem.cli._root import AsJson, root
from chatmem.cli.filters import with_filters
from chatmem.cli.hits import SHORT_ID
from chatmem.cli.opening import open_memory, resolve_ids, warn_if_not_moved
from chatmem.cli.styled import print_line
from chatmem.records.text import counted, inert, one_line
from chatmem.rpc.api import Api, Json

# The size of a page that is asked for without --limit.
_AROUND, _FROM_END, _LARGEST = 11, 20, 500


@root.command("list")
@with_filters()
def list_conversations(
    limit: Annotated[int, Option("--limit", "-n", help="How many, at most 500.")] = 20,
    cursor: Annotated[str | None, Option(help="Go on from an earlier page.")] = None,
    *,
    filters: Json,
    top_level: Annotated[
        bool, Option("--top-level", help="No subagents: what one did counts for its parent.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """List conversations, the most recently active first."""
    request = filters | {"limit": limit, "cursor": cursor, "top_level": top_level}
    api = open_memory()
    request["conversation_ids"] = resolve_ids(api, filters["conversation_ids"])
    warn_if_not_moved(api.paths)
    result = api.post("list", request)
    if as_json:
        terminal.print_json(result)
        return
    rows = [
        (
            info["id"][:SHORT_ID],
            terminal.local_time(info["updated_at"]),
            one_line(info["client_id"], 16),
            one_line(PurePath(info.get("project", "")).name, 20),
            f"{info['message_count']:,}",
            name_of(info),
        )
        for info in result["conversations"]
    ]
    if rows:
        _print_list(rows, [one_line(info.get("outcome", "")) for info in result["conversations"]])
    elif any(filters.values()):
        print("No conversations match. Try fewer filters.")
    else:
        print("No conversations. `chatmem init` finds your chats; `chatmem import` adds exports.")
    if "next_cursor" in result:
        terminal.warn(f"For older ones, add: --cursor {result['next_cursor']}")


def _print_list(rows: Sequence[Sequence[str]], outcomes: list[str]) -> None:
    heading = ("ID", "ACTIVE", "CLIENT", "PROJECT", "MESSAGES", "TITLE")
    # A pipe gets one line for each chat. A screen is too narrow for that.
    if not sys.stdout.isatty():
        whole = [(*row, outcome) for row, outcome in zip(rows, outcomes, strict=True)]
        terminal.print_table((*heading, "OUTCOME"), whole)
        return
    for line, outcome in zip(terminal.table_lines(heading, rows), ["", *outcomes], strict=True):
        print(line)
        if outcome:
            print_line((" " * (SHORT_ID + 2) + outcome, "dim"))


def name_of(info: Json) -> str:
    """A conversation's title or preview, short enough for a table."""
    name = one_line(info.get("title") or info.get("preview", ""), 60)
    if "parent_id" in info:
        return f"[subagent of {info['parent_id'][:SHORT_ID]}] {one_line(name, 45)}"
    return name


@root.command("show")
def show(
    conversation_id: Annotated[
        str, Argument(metavar="ID", help="An id, or a unique start of one.")
    ],
    around: Annotated[
        str | None, Option(help="Only the messages around this message id, or start of one.")
    ] = None,
    limit: Annotated[
        int | None, Option("--limit", "-n", help="Only this many, at most 500.")
    ] = None,
    cursor: Annotated[str | None, Option(help="Go on from an earlier page.")] = None,
    after: Annotated[str | None, Option(help="Only messages later than this time.")] = None,
    view: Annotated[
        Literal["full", "talk"], Option(help="With talk, a run of tool messages is one line.")
    ] = "full",
    from_end: Annotated[
        bool, Option("--from-end", help="Only the last page, with a cursor that goes back.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Print a conversation, with every message whole."""
    api = open_memory()
    request: Json = {"conversation_id": resolve_ids(api, [conversation_id])[0], "around": around}
    request |= {"cursor": cursor, "after": after, "view": view, "from_end": from_end}
    backwards = cursor.endswith("_back") if cursor else from_end
    if not limit and around:
        limit = _AROUND
    elif not limit and backwards:
        limit = _FROM_END
    pages = _pages(api, request, limit)
    first = next(pages)
    if as_json:
        for page in pages:
            first = page | {"messages": first["messages"] + page["messages"]}
        terminal.print_json(first)
        return
    _print_heading(first["conversation"])
    for page in chain([first], pages):
        _print_messages(page["messages"])
    if "next_cursor" in page:
        rest = "came before" if backwards else "follows"
        terminal.warn(f"\nFor what {rest}, use: --cursor {page['next_cursor']}")


def _pages(api: Api, request: Json, limit: int | None) -> Iterator[Json]:
    """One page of `limit` messages, or with no limit, every page."""
    while True:
        page = api.post("read", request | {"limit": limit or _LARGEST})
        yield page
        if limit or "next_cursor" not in page:
            return
        request = {"conversation_id": request["conversation_id"], "cursor": page["next_cursor"]}


def _print_heading(info: Json) -> None:
    print_line((one_line(info.get("title") or info.get("preview", "Untitled")), "bold"))
    facts = [info["client_id"], f"{info['provider']} / {info['model']}", info.get("project")]
    facts += [info.get("branch"), counted(info["message_count"], "message")]
    print_line((f"{info['id']}\n{one_line(' · '.join(filter(None, facts)), 400)}", "dim"))
    if "parent_id" in info:
        print(f"Subagent of: {info['parent_id']}")
    if "resume" in info:
        print(f"Resume: {inert(info['resume'])}")


def _print_messages(messages: list[Json]) -> None:
    for message in messages:
        if "tool_messages" in message:
            line = f"{one_line(message['content'], 600)} --around {message['id'][:SHORT_ID]}"
            print_line((f"\n  {line}", "dim"))
            continue
        heading = f"{one_line(message['role'], 40)} · {terminal.local_time(message['created_at'])}"
        print_line((f"\n── {heading} ──", terminal.role_style(message["role"])))
        print(textwrap.indent(inert(message["content"]), "  "))
