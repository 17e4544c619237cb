"""`chatmem notes`: what has been written, what is due, and where files go."""

import os
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from chatmem.cli import terminal
from chatmem.cli._root import AsJson
from chatmem.cli.opening import open_memory, resolve_ids
from chatmem.host.paths import Paths
from chatmem.records.errors import InvalidInput
from chatmem.records.text import inert, one_line, percent

app = typer.Typer(invoke_without_command=True, rich_markup_mode=None)

Limit = Annotated[int, Option("--limit", "-n", help="How many, at most 500.")]
_FACTLESS_SHOWN = 20


@app.callback()
def notes(context: typer.Context, limit: Limit = 20, as_json: AsJson = False) -> None:
    """Show the notes that were written, and the conversations that are due for them."""
    if context.invoked_subcommand:
        return
    overview = open_memory().post("notes", {"limit": limit})
    if as_json:
        terminal.print_json(overview)
        return
    written = [
        (
            each["conversation_id"][:8],
            terminal.local_time(each["written_at"]),
            each["session_type"],
            _percent(each.get("coverage")),
            inert(each["location"]),
        )
        for each in overview["notes"]
    ]
    due = [
        (
            each["conversation_id"][:8],
            terminal.local_time(each["updated_at"]),
            f"{each['messages_since_last_synth']:,}",
            one_line(each.get("title", ""), 60),
        )
        for each in overview["due"]
    ]
    print("Written:" if written else "No notes yet.")
    terminal.print_table(("ID", "WRITTEN", "TYPE", "COVERAGE", "WHERE"), written)
    print("\nDue for notes:" if due else "\nNothing is due for notes.")
    terminal.print_table(("ID", "ACTIVE", "NEW MESSAGES", "TITLE"), due)
    print(f"\nMarkdown notes go to {inert(overview['folder'])}")
    print('To make notes, ask your AI client to "make chatmem notes on this chat", or on an id.')


@app.command()
def folder(
    path: Annotated[Path | None, Argument(help="Such as a folder in an Obsidian vault.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show or set the folder for Markdown notes. Files already written stay where they are."""
    from chatmem.host.settings import load_settings
    from chatmem.host.settings_file import save_setting

    paths = Paths.from_environment()
    if path:
        path = Path(os.path.abspath(path.expanduser()))
        try:
            path.mkdir(0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InvalidInput(f"cannot use {path}: {error.strerror}. Choose another.") from None
        paths.prepare()
        save_setting(paths, "notes_folder", str(path))
    current = load_settings(paths.config).notes_folder or paths.notes
    terminal.print_result(as_json, {"folder": current}, current)


@app.command()
def coverage(
    conversation_id: Annotated[str, Argument(metavar="ID", help="An id, or its start.")],
    as_json: AsJson = False,
) -> None:
    """Show how much of a conversation has facts, and how much its last notes cited."""
    api = open_memory()
    report = api.post("coverage", {"conversation_id": resolve_ids(api, [conversation_id])[0]})
    if as_json:
        terminal.print_json(report)
        return
    print(f"conversation {report['conversation_id']}")
    for name in ("messages", "messages_with_facts", "needing_citation", "facts"):
        print(f"{name.replace('_', ' ')}: {report[name]:,}")
    for category, count in sorted(report["facts_by_category"].items()):
        print(f"  {one_line(category)}: {count:,}")
    print(f"last coverage: {_percent(report.get('coverage'))}")
    if factless := report["factless_message_ids"]:
        print("without facts:", *factless[:_FACTLESS_SHOWN], sep="\n  ")
    if len(factless) > _FACTLESS_SHOWN:
        print(f"  …and {len(factless) - _FACTLESS_SHOWN:,} more; --json lists them all.")


def _percent(ratio: float | None) -> str:
    return "none" if ratio is None else percent(ratio)
