"""`chatmem init`: the whole first run."""

import os
import shlex
import sys
from contextlib import nullcontext, redirect_stdout
from typing import Annotated, Any

from typer import Option

from chatmem.cli import terminal
from chatmem.cli.connecting import outcome_as_json, print_outcomes
from chatmem.cli.history import print_hits
from chatmem.cli.opening import open_memory
from chatmem.cli.options import AsJson, Yes
from chatmem.cli.snippets import manual_setup
from chatmem.cli.sources import enable_sources, print_sources
from chatmem.client.api import Api
from chatmem.host.clients.catalog import found_clients
from chatmem.host.clients.launch import Launch
from chatmem.host.clients.registration import connect_client
from chatmem.records.text import counted, one_line

_Recall = Annotated[
    bool | None,
    Option("--recall/--no-recall", help="Start each session with the project's recent chats."),
]


def init(yes: Yes = False, recall: _Recall = None, as_json: AsJson = False) -> None:
    """Set chatmem up: find your chats, keep capturing them, and connect your clients."""
    api, launch = open_memory(with_model=True), Launch.of_this_process()
    paths, model = api.paths, api.post("open", {})["model"]
    places = {
        "data": paths.data,
        "database": os.path.realpath(paths.postgres),
        "cache": paths.cache,
    }
    clients: list[dict[str, Any]] = []
    with redirect_stdout(sys.stderr) if as_json else nullcontext():
        if yes or terminal.can_ask():
            _capture(api, yes)
            clients = _connect(yes, recall)
            _try_a_search(api)
    if as_json:
        report = {**places, "model": model, "mcp_server": launch.server_entry(), "clients": clients}
        terminal.print_json(report | api.post("sources", {}))
        return
    print("chatmem is ready.\n")
    print(*(f"  {label + ':':<11}{place}" for label, place in places.items()), sep="\n")
    if not clients:
        print(f"\n{manual_setup(launch)}")
    if not (yes or terminal.can_ask()):
        print("\nTo capture your chats and connect your clients, run: chatmem init --yes")


def _capture(api: Api, yes: bool) -> None:
    from chatmem.host.settings import load_settings
    from chatmem.sources.registry import readers
    from chatmem.sources.watching import history_found

    saved = load_settings(api.paths.config).sources
    wanted = [name for name in readers() if saved.get(name) != []]
    roots = {name: readers()[name].roots(os.environ) for name in wanted}
    found = {name: history_found(readers()[name], roots[name]) for name in roots}
    lines = [
        f"  {name:<14}{counted(files, 'file')}, {terminal.size(size)}"
        for name, (files, size) in found.items()
        if files
    ]
    print(
        "\n".join(["Found chats from:", *lines]) if lines else "Found no chats on this machine yet."
    )
    question = "Keep these, and" if lines else "Keep"
    if yes or terminal.confirm(f"{question} future chats from every supported client?", True):
        enable_sources(api, {name: folders for name, folders in roots.items() if folders})
        print()
        print_sources(
            [
                each
                for each in api.post("sources", {})["sources"]
                if each["messages"] or each["skipped"]
            ]
        )
    print()


def _connect(yes: bool, recall: bool | None) -> list[dict[str, Any]]:
    if not (clients := found_clients(os.environ)):
        return []
    print(f"Found these clients: {', '.join(client.title for client in clients)}.")
    if not (yes or terminal.confirm("Add chatmem to their settings?", True)):
        return []
    if recall is None and not yes and any(client.hooks for client in clients):
        question = "Start each session with a short list of the project's recent chats?"
        recall = terminal.confirm(question, False) or None
    outcomes = [connect_client(client, recall=recall) for client in clients]
    print_outcomes(outcomes)
    print()
    return [outcome_as_json(outcome) for outcome in outcomes]


def _try_a_search(api: Api) -> None:
    for info in api.post("list", {"limit": 10})["conversations"]:
        query = " ".join(one_line(info.get("title") or info.get("preview", "")).split()[:8])
        if query and (hits := api.post("search", {"query": query, "top_k": 3})["hits"]):
            print(f"$ chatmem search {shlex.quote(query)}\n")
            print_hits(hits, query)
            print()
            return
