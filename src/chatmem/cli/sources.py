"""`chatmem sources`: what is captured, and how that is going."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

from chatmem.cli import _names, terminal
from chatmem.cli._root import AsJson
from chatmem.cli.discovery import discover, found_lines
from chatmem.cli.opening import open_memory, start_ahead
from chatmem.records.errors import InvalidInput, Unavailable
from chatmem.records.text import counted
from chatmem.rpc.api import Api, Json

app = typer.Typer(invoke_without_command=True, rich_markup_mode=None)

_Name = Annotated[
    str, typer.Argument(help="A source, such as claude-code.", autocompletion=_names.sources)
]
User = Annotated[
    str | None,
    typer.Option(help="Of several people's chats, whose to read: an email, a name or an id."),
]


@app.callback()
def sources(
    context: typer.Context,
    show_all: Annotated[bool, typer.Option("--all", help="Also those with no chats.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show the sources that have chats: counts, last capture and any skipped records."""
    if context.invoked_subcommand is not None:
        return
    api = open_memory()
    report = api.post("sources", {})
    if as_json:
        terminal.print_json(report)
    elif show_all:
        print_sources(report["sources"])
    else:
        _print_those_present(api, report["sources"])
    if "problem" in report:
        terminal.warn(f"Capture is held up: {report['problem']}")


def is_in_use(source: Json) -> bool:
    return bool(source["messages"] or source["skipped"] or source["problems"])


def _print_those_present(api: Api, every: list[Json]) -> None:
    from chatmem.clients.catalog import clients
    from chatmem.host.settings import load_settings

    used = list(filter(is_in_use, every))
    print_sources(used)
    if not used:
        print("Nothing has been captured yet.")
    if waiting := sum(each["enabled"] and each not in used for each in every):
        print(f"Watching for the first chat of {counted(waiting, 'source')}; --all lists them.")
    # Not those that were turned off, nor those that take a search of the whole home.
    decided = load_settings(api.paths.config).sources
    usual = [name for name, each in clients().items() if each.roots and not each.is_in_projects]
    if lines := found_lines(discover(name for name in usual if name not in decided)):
        print("\nHere, but not captured. `chatmem init` takes them in:", *lines, sep="\n")


@app.command()
def enable(
    name: _Name,
    folders: Annotated[
        list[Path] | None,
        typer.Argument(exists=True, help="Where its chats are. By default, its usual places."),
    ] = None,
    user: User = None,
) -> None:
    """Capture a source's chats, past and future."""
    from chatmem.clients.registry import readers, watchable_sources

    reader = readers().get(name)
    if not (reader and reader.can_be_watched):
        raise typer.BadParameter(
            f"{name!r} cannot be captured. Name one of: {', '.join(watchable_sources())}."
        )
    if not (roots := folders or reader.roots(os.environ)):
        raise typer.BadParameter(f"give the folders that hold the chats of {name}.")
    if user and not reader.has_accounts:
        raise typer.BadParameter(f"{name} has no accounts, so leave out --user.")
    start_ahead()
    from chatmem.host.settings_file import save_source_user

    api = open_memory()
    if user:
        save_source_user(api.paths, name, user)
    enable_sources(api, {name: roots})
    print_sources([each for each in api.post("sources", {})["sources"] if each["name"] == name])


@app.command()
def disable(name: _Name) -> None:
    """Stop capturing a source. What is stored stays."""
    from chatmem.host.settings import load_settings
    from chatmem.host.settings_file import save_sources

    api = open_memory()
    if not load_settings(api.paths.config).sources.get(name):
        raise InvalidInput(f"{name} is not being captured. `chatmem sources` shows what is.")
    save_sources(api.paths, {name: None})
    api.post("capture", {"reload": True})
    print(f"{name} is no longer captured. `chatmem forget --client-id {name}` removes its chats.")


def enable_sources(api: Api, roots: Mapping[str, list[Path]]) -> None:
    """Save the roots, then wait until the daemon has read what is in them."""
    from chatmem.host.settings_file import save_sources

    save_sources(api.paths, {name: [root.absolute() for root in roots[name]] for name in roots})
    catch_up(api)


def catch_up(api: Api) -> None:
    """Wait until the daemon has read all that the sources in config.toml hold now."""
    state = api.post("capture", {"reload": True})
    most = 0
    with terminal.progress_bars() as bars:
        task = bars.add_task("Reading chats", total=None)
        while not state["caught_up"]:
            if state["problem"]:
                raise Unavailable(f"capture is held up: {state['problem']}")
            most = max(most, state["files_waiting"])
            bars.update(task, total=most or None, completed=most - state["files_waiting"])
            state = api.post("capture", {})


def print_sources(sources: list[Json]) -> None:
    rows = [
        (
            each["name"],
            _capture_state(each),
            *(f"{each[count]:,}" for count in ("conversations", "messages", "skipped")),
            terminal.local_time(each["last_capture"]) if "last_capture" in each else "",
        )
        for each in sources
    ]
    terminal.print_table(
        ("SOURCE", "CAPTURE", "CONVERSATIONS", "MESSAGES", "SKIPPED", "LAST CAPTURE"), rows
    )
    for each in sources:
        for problem in each["problems"]:
            terminal.warn(f"{each['name']}: skipped {problem}")
        if each["problems"] and each["skipped"] > len(each["problems"]):
            terminal.warn(
                f"{each['name']}: `chatmem import` on its folder names all that is skipped."
            )
        if unknown := each["unknown"]:
            warn_of_unknown(each["name"], unknown)


def _capture_state(source: Json) -> str:
    if source["enabled"]:
        return "on"
    return "off" if source["can_be_watched"] else "-"


def warn_of_unknown(source: str, counts: Mapping[str, int]) -> None:
    kinds = ", ".join(f"{kind} ({count:,})" for kind, count in counts.items())
    terminal.warn(
        f"{source}: its format seems to have changed. chatmem does not know these kinds, and "
        f"kept their text as tool output: {kinds}. A newer chatmem may read them better."
    )
