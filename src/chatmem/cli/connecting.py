"""`chatmem connect` and `chatmem disconnect`."""

import os
import textwrap
from dataclasses import asdict
from typing import Annotated, Any

import typer

from chatmem.cli import _names, terminal
from chatmem.cli._root import AsJson, root
from chatmem.clients.catalog import found_settings, settings_by_name
from chatmem.clients.description import McpSettings
from chatmem.connecting.registration import Outcome, connect_client, disconnect_client
from chatmem.records.text import inert

_Names = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="CLIENT",
        help="Such as claude-code, codex or cursor. By default, every client found here.",
        autocompletion=_names.connectable_clients,
    ),
]
_DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the changes and write nothing.")]
_Recall = Annotated[
    bool | None,
    typer.Option(
        "--recall/--no-recall",
        help="Start each session with a list of the project's recent chats, or stop doing so.",
    ),
]


@root.command("connect")
def connect(
    names: _Names = None, recall: _Recall = None, dry_run: _DryRun = False, as_json: AsJson = False
) -> None:
    """Add chatmem to the settings of chat clients."""
    outcomes = [connect_client(each, recall=recall, dry_run=dry_run) for each in _chosen(names)]
    _finish(outcomes, as_json, unchanged="already connected")


@root.command("disconnect")
def disconnect(names: _Names = None, dry_run: _DryRun = False, as_json: AsJson = False) -> None:
    """Take chatmem and its hook out of the settings of chat clients. History stays."""
    outcomes = [disconnect_client(each, dry_run=dry_run) for each in _chosen(names)]
    _finish(outcomes, as_json, unchanged="not connected")


def print_outcomes(outcomes: list[Outcome], unchanged: str = "already connected") -> None:
    for outcome in outcomes:
        title = outcome.client.title
        if outcome.error:
            terminal.warn(f"{title}: {outcome.error}")
            continue
        state = f"would be {outcome.status}" if outcome.dry_run else outcome.status
        recall = ", with recall" if outcome.recall else ""
        files = f" ({', '.join(outcome.files)})" if outcome.files else ""
        lines = [f"{title}: {state if outcome.files else unchanged}{recall}{files}"]
        if outcome.diff:
            lines.append(outcome.diff)
        if outcome.note:
            lines.append(f"  {outcome.note}")
        if outcome.rule:
            place, chats = outcome.client.rule_place, outcome.client.unread_chats
            lines += [f"  chatmem cannot read {chats}. To have them recorded, put this in {place}:"]
            lines += ["", textwrap.indent(textwrap.fill(outcome.rule, 84), "    "), ""]
        print(inert("\n".join(lines) + "\n"))
    if any(outcome.files and not outcome.dry_run for outcome in outcomes):
        print("Restart any of these that is running.")


def outcome_as_json(outcome: Outcome) -> dict[str, Any]:
    fields = asdict(outcome) | {"client": outcome.client.name}
    return {name: value for name, value in fields.items() if value is not None}


def _chosen(names: list[str] | None) -> list[McpSettings]:
    known = settings_by_name(os.environ)
    choices = ", ".join(known)
    if not names:
        if not (found := found_settings(os.environ)):
            terminal.warn(f"No chat client was found. Name one of: {choices}.")
        return found
    for name in names:
        if name.lower() not in known:
            raise typer.BadParameter(f"there is no client {name!r}. Name one of: {choices}.")
    owners = dict.fromkeys(known[name.lower()].name for name in names)
    return [known[name] for name in owners]


def _finish(outcomes: list[Outcome], as_json: bool, unchanged: str) -> None:
    if as_json:
        terminal.print_json({"clients": [outcome_as_json(outcome) for outcome in outcomes]})
    else:
        print_outcomes(outcomes, unchanged)
    if any(outcome.error for outcome in outcomes):
        raise typer.Exit(1)
