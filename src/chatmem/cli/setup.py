"""`chatmem init`: the whole first run."""

import json
import os
import shlex
import sys
import textwrap
from contextlib import nullcontext, redirect_stdout
from typing import Annotated, Any

from typer import Option

from chatmem.cli import terminal
from chatmem.cli._root import AsJson, Yes, root
from chatmem.cli.backup import move_from_0_3
from chatmem.cli.connecting import outcome_as_json, print_outcomes
from chatmem.cli.discovery import discover, found_lines
from chatmem.cli.hits import print_hits
from chatmem.cli.opening import open_memory
from chatmem.cli.service import install_service
from chatmem.cli.sources import enable_sources, is_in_use, print_sources
from chatmem.cli.telemetry import settle_at_first_run
from chatmem.clients.catalog import found_settings
from chatmem.connecting.registration import connect_client
from chatmem.host.database_url import database_url, save_database_url
from chatmem.host.launch import Launch
from chatmem.host.service import service_manager
from chatmem.records.text import inert, one_line
from chatmem.rpc.api import Api
from chatmem.sources.own_traffic import TOOL_NAMES

_Recall = Annotated[
    bool | None,
    Option("--recall/--no-recall", help="Start each session with the project's recent chats."),
]
_Service = Annotated[
    bool | None, Option("--service/--no-service", help="Run the daemon from every login on.")
]


@root.command("init")
def init(
    yes: Yes = False, recall: _Recall = None, service: _Service = None, as_json: AsJson = False
) -> None:
    """Set chatmem up: find your chats, keep capturing them, and connect your clients."""
    from chatmem.host.version_0_3 import awaits_move

    api = open_memory(with_model=True)
    paths = api.paths
    launch = Launch.of_this_process()
    model = api.post("open", {})["model"]
    places = {
        "data": paths.data,
        "database": "shared" if database_url(paths) else os.path.realpath(paths.postgres),
        "cache": paths.cache,
    }
    clients: list[dict[str, Any]] = []
    with redirect_stdout(sys.stderr) if as_json else nullcontext():
        save_database_url(paths)
        settle_at_first_run(paths, may_ask=terminal.can_ask() and not yes)
        moved = move_from_0_3(api) if awaits_move(paths) else None
        if yes or terminal.can_ask():
            _capture(api, yes)
            clients = _connect(yes, recall)
            _try_a_search(api)
        if service or (service is None and _wants_service(yes)):
            print(inert(install_service(paths)), end="\n\n")
    if as_json:
        report = {**places, "model": model, "mcp_server": launch.server_entry(), "clients": clients}
        terminal.print_json(report | api.post("sources", {}) | {"moved_from_0_3": moved})
        return
    print("chatmem is ready.\n")
    print(*(f"  {label + ':':<11}{place}" for label, place in places.items()), sep="\n")
    if not clients:
        print(f"\n{_manual_setup(launch)}")
    if not (yes or terminal.can_ask()):
        print("\nTo capture your chats and connect your clients, run: chatmem init --yes")


def _wants_service(yes: bool) -> bool:
    manager = service_manager()
    # Another data directory's service is replaced only when asked for by name.
    is_taken = manager.file.is_file() and manager.data_directory() is not None
    if is_taken or not ((yes or terminal.can_ask()) and manager.is_available()):
        return False
    question = "Run chatmem from every login on, so that no chat is missed?"
    return yes or terminal.confirm(question, True)


def _capture(api: Api, yes: bool) -> None:
    from chatmem.clients.registry import readers
    from chatmem.host.settings import load_settings

    saved = load_settings(api.paths.config).sources
    found = discover(name for name in readers() if saved.get(name) != [])
    lines = found_lines(found)
    print("Found chats from:" if lines else "Found no chats on this machine yet.", *lines, sep="\n")
    question = "Keep these, and" if lines else "Keep"
    if yes or terminal.confirm(f"{question} future chats from every supported client?", True):
        enable_sources(api, {name: each.roots for name, each in found.items() if each.roots})
        print()
        sources = api.post("sources", {})["sources"]
        print_sources(list(filter(is_in_use, sources)))
    print()


def _connect(yes: bool, recall: bool | None) -> list[dict[str, Any]]:
    clients = found_settings(os.environ)
    if not clients:
        return []
    print(f"Found these clients: {', '.join(client.title for client in clients)}.")
    if not (yes or terminal.confirm("Add chatmem to their settings?", True)):
        return []
    if recall is None and not yes and any(client.hooks for client in clients):
        question = "Start each session with a short list of the project's recent chats?"
        recall = True if terminal.confirm(question, False) else None
    outcomes = [connect_client(client, recall=recall) for client in clients]
    print_outcomes(outcomes)
    print()
    return [outcome_as_json(outcome) for outcome in outcomes]


def _try_a_search(api: Api) -> None:
    for info in api.post("list", {"limit": 10})["conversations"]:
        query = " ".join(one_line(info.get("title") or info.get("preview", "")).split()[:8])
        hits = api.post("search", {"query": query, "top_k": 3})["hits"] if query else []
        # A question that was only just asked ranks last, and would make a puzzling example.
        if any(hit["conversation_id"] == info["id"] for hit in hits):
            print(f"$ chatmem search {shlex.quote(query)}\n")
            print_hits(hits, query)
            print()
            return


def _manual_setup(launch: Launch) -> str:
    """The settings that connect a client, for those who would rather add them by hand."""
    entry = launch.server_entry()
    variables = [part for pair in launch.variables.items() for part in ("-e", "=".join(pair))]
    claude = ["claude", "mcp", "add", "--scope", "user", "chatmem", *variables]
    if variables or len(launch.program) > 1:
        claude.append("--")
    codex = "\n  ".join(f"{key} = {_toml(value)}" for key, value in entry.items())
    tools = ", ".join(TOOL_NAMES)
    return f"""Claude Code:
  {shlex.join([*claude, *launch.program, "mcp"])}

Claude Desktop, Cursor and most others, in their MCP settings:
  {json.dumps({"mcpServers": {"chatmem": entry}})}

Codex, in ~/.codex/config.toml:
  [mcp_servers.chatmem]
  {codex}
  startup_timeout_sec = 60

{textwrap.fill(f"Tools: {tools}", 84, subsequent_indent="  ")}"""


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)
