"""`chatmem stats`."""

from collections.abc import Sequence
from datetime import date
from typing import Annotated, Literal

from typer import Option

from chatmem.cli import terminal
from chatmem.cli._root import AsJson, root
from chatmem.cli.filters import with_filters
from chatmem.cli.opening import open_memory, resolve_ids, warn_if_not_moved
from chatmem.records.text import counted, one_line
from chatmem.rpc.api import Json
from chatmem.work.stats import periods

_TOKENS = ("input", "output", "cache_read", "cache_write")
_HEADING = ("CHATS", "MESSAGES", "INPUT", "OUTPUT", "CACHE READ", "CACHE WRITE")
_NOTHING = {"chats": 0, "messages": 0}
_BAR_WIDTH, _NAME_WIDTH, _MOST_ROWS = 12, 30, 10
_DATE_CHARACTERS = {"day": 10, "week": 10, "month": 7, "year": 4}


@root.command("stats")
@with_filters(but=("since", "until", "model"))
def stats(
    *,
    filters: Json,
    model: Annotated[str | None, Option(help="Only this model's messages and tokens.")] = None,
    since: Annotated[
        str | None, Option(help="Count from this date or time on (local unless it says).")
    ] = None,
    until: Annotated[str | None, Option(help="Count up to and including this one.")] = None,
    period: Annotated[
        Literal["day", "week", "month", "year", "auto"] | None,
        Option(help="By default auto, which keeps the chart small; with --json, day."),
    ] = None,
    time_zone: Annotated[
        str | None, Option(help="Whose days, such as Europe/Paris or +05:30. By default yours.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Count chats, messages and tokens by day, project, client and model."""
    from chatmem.work.stats.zones import local_zone_name

    api = open_memory()
    warn_if_not_moved(api.paths)
    request = filters | {"model": model, "since": since, "until": until}
    request["conversation_ids"] = resolve_ids(api, filters["conversation_ids"])
    request["period"] = period or ("day" if as_json else "auto")
    # The daemon may have been started with another TZ.
    request["time_zone"] = time_zone or local_zone_name()
    result = api.post("stats", request)
    if as_json:
        terminal.print_json(result)
    elif result["periods"]:
        _print_report(result)
    elif any(filters.values()) or model or since or until:
        print("No messages match these filters.")
    else:
        print("No messages. `chatmem init` finds your chats; `chatmem import` adds exports.")


def _print_report(result: Json) -> None:
    _print_chart(result)
    for kind in ("project", "client", "model"):
        tallies = result[f"{kind}s"]
        rows = [(_name(each), *_figures(each)) for each in tallies[:_MOST_ROWS]]
        print()
        _print_columns([(kind.upper(), *_HEADING), *rows])
        if len(tallies) > _MOST_ROWS:
            print(f"and {len(tallies) - _MOST_ROWS:,} more, which --json lists")
    if notes := _notes_on_tokens(result):
        print("", *notes, sep="\n")


def _print_chart(result: Json) -> None:
    period = result["period"]
    by_start = {date.fromisoformat(each["start"]): each for each in result["periods"]}
    starts = list(by_start)
    if periods.fits_a_chart(starts[0], starts[-1], period):
        starts = list(periods.starts_between(starts[0], starts[-1], period))
    most = max(each["messages"] for each in result["periods"])
    rows = []
    for start in starts:
        tally = by_start.get(start, _NOTHING)
        label = start.isoformat()[: _DATE_CHARACTERS[period]]
        rows.append((f"{label} {_bar(tally['messages'], most)}", *_figures(tally)))
    _print_columns([(period.upper(), *_HEADING), *rows, ("Total", *_figures(result["total"]))])


def _bar(messages: int, most: int) -> str:
    if not messages:
        return ""
    whole, eighths = divmod(max(round(messages / most * _BAR_WIDTH * 8), 1), 8)
    return "█" * whole + ("", *"▏▎▍▌▋▊▉")[eighths]


def _name(tally: Json) -> str:
    """The end of a path says the most."""
    name = one_line(tally.get("name", "(none)")[-200:], 2_000)
    return name if len(name) <= _NAME_WIDTH else "…" + name[1 - _NAME_WIDTH :]


def _figures(tally: Json) -> list[str]:
    tokens = tally.get("tokens")
    counts = [_rounded(tokens[name]) if tokens else "-" for name in _TOKENS]
    return [f"{tally['chats']:,}", f"{tally['messages']:,}", *counts]


def _rounded(count: int) -> str:
    for size, letter in ((10**9, "B"), (10**6, "M"), (10**3, "K")):
        if round(count / size, 3) >= 1:
            return f"{count / size:,.1f}{letter}"
    return str(count)


def _print_columns(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *figures in rows:
        print(name.ljust(widths[0]), *map(str.rjust, figures, widths[1:]), sep="  ")


def _notes_on_tokens(result: Json) -> list[str]:
    notes = []
    if silent := result["clients_without_tokens"]:
        notes.append(f"No token counts from {one_line(', '.join(silent), 400)}.")
    for client in result["clients"]:
        if "tokens" in client and client["chats_without_tokens"]:
            share = f"{client['chats_without_tokens']:,} of {counted(client['chats'], 'chat')}"
            notes.append(f"No token counts for {share} from {_name(client)}.")
    return notes
