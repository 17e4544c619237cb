"""`chatmem forget`, `redact` and `exclude`."""

import os
import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer
from typer import Argument, Option

from chatmem.cli import pipes, terminal
from chatmem.cli._root import AsJson, Yes, root
from chatmem.cli.filters import whole_if_relative, with_filters
from chatmem.cli.opening import open_memory
from chatmem.cli.reading import name_of
from chatmem.cli.sources import catch_up
from chatmem.records import limits
from chatmem.records.errors import InvalidInput
from chatmem.records.text import counted, inert, one_line
from chatmem.rpc.api import Api, Json

_Scrub = Annotated[bool, Option("--scrub", help="Also remove what is left of it on disk.")]
_SHOWN = 20
_MATCHES_SHOWN = 100
_SCRUB = "Scrub the disk, which replaces the automatic backups with a fresh one"
_SCRUBBED = "Scrubbed the database, the indexes and the automatic backups."
_AWAITS_SYNC = "The vault and your other machines follow as they sync: see `chatmem sync status`."
_BEYOND_REACH = (
    "Out of chatmem's reach: the clients' own transcripts and accounts, archives that you "
    "exported, published notes, "
    "your own backups, any data of chatmem 0.3, and snapshots of this disk."
)


@root.command("forget")
@with_filters(but=("conversation_ids",))
def forget(
    ids: Annotated[
        list[str] | None, Argument(metavar="ID", help="Of conversations or messages.")
    ] = None,
    *,
    matching: Annotated[
        str | None,
        Option(
            metavar="TEXT",
            help="Only what holds this exact text. With -, it is read from standard input.",
        ),
    ] = None,
    filters: Json,
    yes: Yes = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only show what would go.")] = False,
    scrub: _Scrub = False,
    as_json: AsJson = False,
) -> None:
    """Remove conversations, messages, a project, a date range or a text, for good."""
    # An unset shell variable must not widen what is forgotten.
    if any(isinstance(value, str) and not value.strip() for value in filters.values()):
        raise typer.BadParameter("a filter is empty. Give it a value, or leave it out.")
    has_filters = any(value is not None for value in filters.values())
    if matching is not None:
        filters = filters | {"matching": _text_to_match(matching)}
    if not (ids or has_filters or matching or scrub):
        raise typer.BadParameter(
            "name what to forget: ids, --matching, --project, --since or --until."
        )
    api = open_memory()
    # Otherwise chats that are still on their way in would be missed.
    catch_up(api)
    request = filters | _sorted_ids(api, ids or [])
    if ids and not request["conversation_ids"] and has_filters:
        raise typer.BadParameter("give either message ids or filters, not both.")
    result = _show_then_forget(api, request, yes, dry_run)
    if scrub and not dry_run:
        # If something was forgotten, the user has already agreed.
        if not result["affected"]:
            terminal.ask_before_deleting(f"{_SCRUB}?", yes, "nothing was scrubbed.")
        _scrub(api)
    if as_json:
        terminal.print_json(result)
    elif not (dry_run and result["affected"]):
        _print_outcome(result, scrub and not dry_run)
        if result["affected"] and os.path.exists(api.paths.sync):
            print(_AWAITS_SYNC)


def _text_to_match(given: str) -> str:
    text = given
    if given == "-" and terminal.is_attended():
        text = typer.prompt("Text to forget (not shown)", hide_input=True, err=True)
    elif given == "-":
        # Enough for a text over the limit to be refused, and never cut short and then matched.
        text = pipes.read_secret("the text", 8 * limits.QUERY_CHARACTERS).rstrip("\r\n")
    if not text.strip():
        raise typer.BadParameter("the text is empty.", param_hint="--matching")
    return text


def _scrub(api: Api) -> None:
    result = api.post("scrub", {})
    for path in result["earlier_data"]:
        terminal.warn(f"Not scrubbed, as it is of an earlier database: {path}")
    for path in result.get("temporary_files", []):
        terminal.warn(f"Delete this unfinished copy yourself, as chatmem could not: {path}")
    if not result["log_retired"]:
        terminal.warn("The shared server keeps its write-ahead log for as long as it is set to.")


def _show_then_forget(api: Api, request: Json, yes: bool, dry_run: bool) -> Json:
    """Only what was shown goes. If a live chat has moved on meanwhile, it is shown again."""
    result = api.post("forget", request | {"dry_run": True})
    while result["affected"] and not result["done"]:
        with redirect_stdout(sys.stderr) if yes or dry_run else terminal.on_screen():
            _print_plan(result)
        if dry_run:
            break
        if not yes and not terminal.is_attended():
            raise InvalidInput("nothing was forgotten. Add --yes to go ahead.")
        terminal.ask_before_deleting("Forget this?", yes, "nothing was forgotten.")
        result = api.post("forget", request | {"plan": None if yes else result["plan"]})
    return result


def _sorted_ids(api: Api, prefixes: list[str]) -> Json:
    found = [api.post("identify", {"prefix": prefix}) for prefix in prefixes]
    return {
        "conversation_ids": [each["id"] for each in found if each["is_conversation"]] or None,
        "message_ids": [each["id"] for each in found if not each["is_conversation"]] or None,
    }


def _amount(result: Json) -> str:
    places = [each["place"] for each in result.get("matches", [])]
    counts = {
        "conversation": result["conversations"],
        "message": result["messages"],
        "title": places.count("title"),
        "stored note": places.count("summary"),
    }
    *first, last = [counted(n, noun) for noun, n in counts.items() if n or noun == "message"]
    return f"{', '.join(first)} and {last}" if first else last


def _print_plan(plan: Json) -> None:
    print(f"To forget: {_amount(plan)}.")
    if "matches" in plan:
        _print_matches(plan["matches"])
        _print_remnants(plan)
    else:
        _print_affected(plan)
    if plan["other_copies"]:
        print(f"Not included, but holding the same text: {', '.join(plan['other_copies'])}")


def _print_matches(matches: list[Json]) -> None:
    rows = [
        (
            each["conversation_id"][:8],
            each.get("message_id", "")[:8],
            terminal.local_time(each["created_at"]),
            one_line(each["role"], 12) if each["place"] == "message" else each["place"],
            inert(each["snippet"]),
        )
        for each in matches[:_MATCHES_SHOWN]
    ]
    terminal.print_table(("CHAT", "MESSAGE", "TIME", "PLACE", "TEXT"), rows)
    if len(matches) > len(rows):
        print(f"…and {len(matches) - len(rows):,} more; --dry-run --json lists them all.")
    if any(each["place"] in ("action", "fact") for each in matches):
        print("An action or a fact takes its whole message with it.")


def _print_remnants(result: Json) -> None:
    holders: dict[str, list[str]] = {}
    for each in result.get("remnants", []):
        holders.setdefault(each["place"], []).append(each["conversation_id"][:8])
    for place, ids in holders.items():
        listed = " ".join(ids[:_SHOWN]) + (" …" if ids[_SHOWN:] else "")
        print(f"The text stays in the {place} of {counted(len(ids), 'conversation')}: {listed}")
    if holders:
        print("To remove it there, forget those conversations whole.")


def _print_affected(plan: Json) -> None:
    rows = [
        (
            each["id"][:8],
            terminal.local_time(each["updated_at"]),
            "all" if each["removed"] else f"{each['losing']:,} of {each['message_count']:,}",
            one_line(_what_goes(each), 60),
        )
        for each in plan["affected"]
    ]
    terminal.print_table(("ID", "ACTIVE", "MESSAGES", "TITLE OR FIRST TO GO"), rows[:_SHOWN])
    if len(rows) > _SHOWN:
        print(f"…and {len(rows) - _SHOWN:,} more; --dry-run --json lists them all.")
    for each in plan["affected"][:_SHOWN]:
        if each.get("loses_title"):
            print(f"{each['id'][:8]} also loses its title.")
        for original in each.get("originals", []):
            kept = counted(original["messages"], "message")
            print(f"{original['id'][:8]} keeps the {kept} that {each['id'][:8]} copied from it.")


def _what_goes(affected: Json) -> str:
    name = name_of(affected) if affected["removed"] else ""
    return name or str(affected.get("first_lost", ""))


def _print_outcome(result: Json, scrubbed: bool) -> None:
    if result["affected"] or not scrubbed:
        print(f"Forgot {_amount(result)}." if result["affected"] else "Nothing matches.")
    _print_remnants(result)
    if scrubbed:
        print(f"{_SCRUBBED}\n{_BEYOND_REACH}")
    elif result["affected"]:
        print("Traces stay on disk until you run: chatmem forget --scrub")
    if pages := [place for each in result["affected"] for place in each["notes"]]:
        print(inert("\n  ".join(["These notes on it remain, until you delete them:", *pages])))
    if files := sorted({file for each in result["affected"] for file in each["files"]}):
        heading = "It was read from these files, which chatmem never changes:"
        print(inert("\n  ".join([heading, *files])))


@root.command("redact")
def redact(
    automatic: Annotated[
        bool | None, Option("--on/--off", help="Only switch redaction of new messages on or off.")
    ] = None,
    scrub: _Scrub = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Replace well-known secrets in what is already stored."""
    deletions = []
    if automatic is None:
        deletions.append("Overwrite the secrets in all stored chats, for good")
    if scrub:
        deletions.append(_SCRUB)
    if deletions:
        terminal.ask_before_deleting(f"{'? '.join(deletions)}?", yes, "nothing was changed.")
    api = open_memory()
    if automatic is not None:
        result = {"redaction": api.post("policy", {"redaction": automatic})["redaction"]}
        outcome = "replaced" if automatic else "stored as they are"
        said = f"Secrets in new messages are now {outcome}."
    else:
        result = api.post("redact", {})
        said = f"Replaced secrets in {counted(result['messages'], 'message')} and "
        said += f"the titles or details of {counted(result['conversations'], 'conversation')}."
        if result["notes"]:
            notes = counted(result["notes"], "stored note")
            said += f"\nAlso in {notes}, but in no published page."
        if any(result.values()) and not scrub:
            said += "\nTraces stay on disk until you run: chatmem redact --scrub"
    if scrub:
        _scrub(api)
        said += f"\n{_SCRUBBED}\n{_BEYOND_REACH}"
    terminal.print_result(as_json, result, said)


@root.command("exclude")
def exclude(
    project: Annotated[list[str] | None, Option(help="A project's path, or its last part.")] = None,
    source: Annotated[list[str] | None, Option(help="A source or client, such as cursor.")] = None,
    remove: Annotated[bool, Option("--remove", help="Lift these exclusions.")] = False,
    as_json: AsJson = False,
) -> None:
    """Keep projects or sources out from now on. With no flags, list the exclusions."""
    from chatmem.clients.registry import readers

    projects, sources = list(map(whole_if_relative, project or [])), source or []
    change = {"projects": projects, "sources": sources, "remove": remove}
    policy = open_memory().post("policy", change)
    unknown = set() if remove else set(sources) - readers().keys()
    for name in sorted(unknown):
        terminal.warn(f"{name} is none of the sources, so it only matches a client of that name.")
    lines = [f"{kind[:-1]} {name}" for kind in ("projects", "sources") for name in policy[kind]]
    said = "\n  ".join(["Excluded:", *lines]) if lines else "Nothing is excluded."
    if (projects or sources) and not remove:
        said += "\nWhat is already stored stays. `chatmem forget` removes it."
    terminal.print_result(as_json, policy, said)
