"""`chatmem search`, `list` and `show`."""

import re
import textwrap
from collections.abc import Iterator
from itertools import chain
from pathlib import PurePath
from typing import Annotated, Literal

from typer import Argument, Option

from chatmem.cli import terminal
from chatmem.cli.opening import open_memory, resolve_ids, warn_if_not_moved
from chatmem.cli.options import (
    AsJson,
    ClientId,
    ConversationIds,
    Model,
    Project,
    Since,
    Until,
    filters,
)
from chatmem.client.api import Api, Json
from chatmem.records.text import counted, inert, one_line

_SHORT_ID = 8
_ROLE_STYLES = {"user": "bold cyan", "assistant": "bold green"}


def search(
    query: Annotated[list[str], Argument(help='A question, keywords, or an "exact phrase".')],
    top_k: Annotated[int, Option("--top-k", "-n", help="How many hits, at most 100.")] = 10,
    token_budget: Annotated[int, Option(help="Ceiling for all snippets together.")] = 4000,
    mode: Annotated[
        Literal["hybrid", "keyword", "semantic"], Option(help="By words, by meaning, or both.")
    ] = "hybrid",
    role: Annotated[str | None, Option(help="user, assistant, system or tool.")] = None,
    per_conversation: Annotated[int, Option(help="Hits from one conversation.")] = 1,
    project: Project = None,
    client_id: ClientId = None,
    model: Model = None,
    since: Since = None,
    until: Until = None,
    conversation_ids: ConversationIds = None,
    as_json: AsJson = False,
) -> None:
    """Find passages by their words or their meaning."""
    api, text = open_memory(), " ".join(query)
    request = filters(project, client_id, since, until)
    request |= {"model": model, "conversation_ids": resolve_ids(api, conversation_ids)}
    request |= {"query": text, "top_k": top_k, "token_budget": token_budget, "mode": mode}
    result = api.post("search", request | {"role": role, "per_conversation": per_conversation})
    if as_json:
        terminal.print_json(result)
        return
    if "notice" in result:
        terminal.warn(result["notice"])
    if result["hits"]:
        print_hits(result["hits"], text)
    else:
        shown = one_line(text) if '"' in text else f'"{one_line(text)}"'
        print(f"No hits for {shown}. Try other words, or fewer filters.")


def print_hits(hits: list[Json], query: str) -> None:
    from rich.text import Text

    console = terminal.console()
    words = "|".join(map(re.escape, re.findall(r"\w{4,}", query)[:30]))
    for number, hit in enumerate(hits, 1):
        project = hit.get("project") and PurePath(hit["project"]).name
        facts = [terminal.local_time(hit["created_at"]), hit["client_id"], project, hit["role"]]
        heading = Text.assemble(
            (f"{number}. ", "bold"), (hit["conversation_id"][:_SHORT_ID], "yellow")
        )
        heading.append(f"  {one_line(hit['title'], 70)}" if "title" in hit else "", "bold")
        console.print(heading.append(f"  {one_line(' · '.join(filter(None, facts)))}", "dim"))
        lines = filter(str.strip, inert(hit["snippet"]).split("\n"))
        snippet = Text("\n".join(f"   {line}" for line in lines))
        if words:
            snippet.highlight_regex(f"(?i)(?:{words})", "bold magenta")
        console.print(snippet, end="\n\n")
    short_id, message_id = hits[0]["conversation_id"][:_SHORT_ID], hits[0]["message_id"]
    console.print(
        f"Read on: chatmem show {short_id} --around {message_id}",
        style="dim",
    )


def list_conversations(
    limit: Annotated[int, Option("--limit", "-n", help="How many, at most 500.")] = 20,
    cursor: Annotated[str | None, Option(help="Go on from an earlier page.")] = None,
    project: Project = None,
    client_id: ClientId = None,
    since: Since = None,
    until: Until = None,
    as_json: AsJson = False,
) -> None:
    """List conversations, the most recently active first."""
    request = filters(project, client_id, since, until) | {"limit": limit, "cursor": cursor}
    warn_if_not_moved((api := open_memory()).paths)
    result = api.post("list", request)
    if as_json:
        terminal.print_json(result)
        return
    rows = [
        (
            info["id"][:_SHORT_ID],
            terminal.local_time(info["updated_at"]),
            one_line(info["client_id"], 16),
            one_line(PurePath(info.get("project", "")).name, 20),
            f"{info['message_count']:,}",
            one_line(info.get("title") or info.get("preview", ""), 60),
        )
        for info in result["conversations"]
    ]
    terminal.print_table(("ID", "ACTIVE", "CLIENT", "PROJECT", "MESSAGES", "TITLE"), rows)
    if not rows:
        print("No conversations. `chatmem init` finds your chats; `chatmem import` adds exports.")
    if "next_cursor" in result:
        terminal.warn(f"For older ones, add: --cursor {result['next_cursor']}")


def show(
    conversation_id: Annotated[
        str, Argument(metavar="ID", help="An id, or a unique start of one.")
    ],
    around: Annotated[str | None, Option(help="Only the messages around this message id.")] = None,
    limit: Annotated[
        int | None, Option("--limit", "-n", help="Only this many, at most 500.")
    ] = None,
    cursor: Annotated[str | None, Option(help="Go on from an earlier page.")] = None,
    after: Annotated[str | None, Option(help="Only messages later than this time.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print a conversation, with every message whole."""
    api = open_memory()
    request = {"conversation_id": resolve_ids(api, [conversation_id])[0], "around": around}
    pages = _pages(
        api, request | {"cursor": cursor, "after": after}, limit or (11 if around else 0)
    )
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
        terminal.warn(f"\nFor what follows, use: --cursor {page['next_cursor']}")


def _pages(api: Api, request: Json, limit: int) -> Iterator[Json]:
    """One page of `limit` messages, or with no limit, every page."""
    while True:
        yield (page := api.post("read", request | {"limit": limit or 500}))
        if limit or "next_cursor" not in page:
            return
        request = {"conversation_id": request["conversation_id"], "cursor": page["next_cursor"]}


def _print_heading(info: Json) -> None:
    console = terminal.console()
    console.print(one_line(info.get("title") or info.get("preview", "Untitled")), style="bold")
    facts = [info["client_id"], f"{info['provider']} / {info['model']}", info.get("project")]
    facts += [info.get("branch"), counted(info["message_count"], "message")]
    console.print(f"{info['id']}\n{one_line(' · '.join(filter(None, facts)), 400)}", style="dim")
    if "resume" in info:
        console.print(f"Resume: {one_line(info['resume'], 5000)}")


def _print_messages(messages: list[Json]) -> None:
    console = terminal.console()
    for message in messages:
        heading = (
            f"── {one_line(message['role'], 40)} · {terminal.local_time(message['created_at'])} ──"
        )
        console.print(f"\n{heading}", style=_ROLE_STYLES.get(message["role"], "dim"))
        print(textwrap.indent(inert(message["content"]), "  "))
