"""Running a search and printing its hits. It imports no typer, so a plain search starts sooner."""

import re
from itertools import cycle
from pathlib import PurePath

from chatmem.cli import terminal
from chatmem.cli.styled import Span, print_line
from chatmem.records.text import inert, one_line
from chatmem.rpc.api import Api, Json

SHORT_ID = 8


def print_search(api: Api, request: Json, as_json: bool) -> None:
    result, text = api.post("search", request), request["query"]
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
    words = "|".join(map(re.escape, re.findall(r"\w{4,}", query)[:30]))
    for number, hit in enumerate(hits, 1):
        print_line(*_heading(number, hit))
        for passage in _in_order(hit):
            _print_passage(passage, words)
        print()
    first = hits[0]
    short_id, message_id = first["conversation_id"][:SHORT_ID], first["message_id"][:SHORT_ID]
    print_line((f"Read on: chatmem show {short_id} --around {message_id}", "dim"))


def _heading(number: int, hit: Json) -> list[Span]:
    heading = [(f"{number}. ", "bold"), (hit["conversation_id"][:SHORT_ID], "yellow")]
    if title := hit.get("title") or hit.get("preview"):
        heading.append((f"  {one_line(title, 70)}", "bold"))
    facts = [terminal.local_time(hit["created_at"]), hit["client_id"]]
    if "project" in hit:
        facts.append(PurePath(hit["project"]).name)
    if "parent_id" in hit:
        facts.append(f"subagent of {hit['parent_id'][:SHORT_ID]}")
    return [*heading, (f"  {one_line(' · '.join(facts))}", "dim")]


def _in_order(hit: Json) -> list[Json]:
    """The snippet among its context, as the chat has them."""
    context = hit.get("context", [])
    snippet = {"role": hit["role"], "text": hit["snippet"], "message_id": hit["message_id"]}
    earlier = [each for each in context if each.get("earlier")]
    return [*earlier, snippet | {"is_match": True}, *context[len(earlier) :]]


def _print_passage(passage: Json, words: str) -> None:
    """Stored text is indented further than its label, so it cannot pass for one."""
    facts = [passage["message_id"][:SHORT_ID]]
    if "created_at" in passage:
        facts.append(terminal.local_time(passage["created_at"]))
    if passage.get("is_match"):
        facts.append("best match")
    role = one_line(passage["role"], 40)
    print_line((f"   {role}", terminal.role_style(role)), (f" · {' · '.join(facts)}", "dim"))
    lines = filter(str.strip, inert(passage["text"]).split("\n"))
    text = "\n".join(f"     {line}" for line in lines)
    # Every second piece is one of the words.
    pieces = re.split(f"(?i)({words})", text) if words else [text]
    print_line(*zip(pieces, cycle(["", "bold magenta"])))
