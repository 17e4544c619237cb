"""`chatmem notion`."""

import os
import sys
import time
from contextlib import closing
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from chatmem.cli import notes, pipes, terminal
from chatmem.cli._root import AsJson
from chatmem.cli.opening import is_set_up, open_memory
from chatmem.host.paths import Paths
from chatmem.notes.notion import account as accounts
from chatmem.notes.notion.account import CONNECT, Account
from chatmem.records.errors import InvalidInput
from chatmem.records.notes import Trigger
from chatmem.records.text import one_line
from chatmem.records.times import format_time
from chatmem.rpc.api import Api, Json

app = typer.Typer(help="Publish notes to Notion.", no_args_is_help=True, rich_markup_mode=None)

_RESYNC_TRIES, _RESYNC_SECONDS, _SOON_SECONDS = 3, 600, 20


@app.command()
def connect(
    parent: Annotated[str, Option(help="The link or id of the page that notes go under.")],
    token: Annotated[
        str | None,
        Argument(
            help="Safer left out: it is then read from CHATMEM_NOTION_TOKEN, stdin or a prompt."
        ),
    ] = None,
    workspace: Annotated[str | None, Option(help="A workspace id, kept for reference.")] = None,
    idle_minutes: Annotated[float, Option(min=0, help="Suggest notes after this silence…")] = 10,
    min_messages: Annotated[int, Option(min=0, help="…if this many messages are new.")] = 4,
    message_threshold: Annotated[int, Option(min=0, help="Suggest notes after this many.")] = 20,
    no_auto: Annotated[bool, Option("--no-auto", help="Never suggest notes.")] = False,
    as_json: AsJson = False,
) -> None:
    """Check a token and a parent page, and save them."""
    from chatmem.notes.notion.api import Notion, NotionError

    paths = Paths.from_environment()
    parent_id = accounts.page_id(parent)
    # With both at 0, notion.json would load as the defaults.
    has_rule = bool(idle_minutes or message_threshold)
    rule = Trigger(not no_auto, idle_minutes, message_threshold, min_messages)
    account = Account(
        accounts.checked_token(_token(token)),
        parent_id,
        format_time(datetime.now(UTC).replace(microsecond=0)),
        workspace,
        rule if has_rule else Trigger(enabled=False),
        os.environ.get("CHATMEM_NOTION_URL") or None,
    )
    try:
        with closing(Notion(account)) as notion:
            user = one_line(notion.user().get("name") or "an unnamed integration")
            notion.check_page(parent_id)
    except NotionError as error:
        cure = str(error).replace("`chatmem notion resync`", "this again")
        raise InvalidInput(f"nothing was saved. {cure}") from None
    paths.prepare()
    accounts.save_account(paths.notion, account)
    if is_set_up(paths):
        open_memory().post("outbox", {"retry": True})
    said = f"notion: connected as {user}\nparent: {parent_id}\nauto: {_auto(account)}"
    terminal.print_result(as_json, {"user": user, **_described(account)}, said)


def _token(given: str | None) -> str:
    if given not in (None, "-"):
        return str(given)
    if not given and (token := os.environ.get("CHATMEM_NOTION_TOKEN")):
        return token
    if terminal.can_ask():
        return str(typer.prompt("Notion token", hide_input=True, err=True))
    piped = "" if sys.stdin.isatty() else pipes.read_secret("the token", 10_000)
    if piped.strip():
        return piped
    raise InvalidInput("no token was given. Pipe it in, or set CHATMEM_NOTION_TOKEN.")


@app.command()
def status(as_json: AsJson = False) -> None:
    """Show the connection, check its token, and list the writes that are pending."""
    from chatmem.notes.notion.api import check_account

    paths = Paths.from_environment()
    account = accounts.load_account(paths.notion)
    pending = open_memory().post("outbox", {})["pending"] if is_set_up(paths) else []
    report: Json = {"connected": account is not None, "pending": pending}
    lines = ["notion: not connected"]
    if account:
        report |= _described(account) | {"token_check": check_account(account) or "ok"}
        lines = [
            f"notion: connected since {one_line(account.connected_at)}",
            f"parent: {account.parent_page_id}\nauto: {_auto(account)}",
            f"token check: {report['token_check']}",
        ]
    if account or pending:
        lines += [f"pending writes: {len(pending)}", *map(_pending_line, pending)]
    terminal.print_result(as_json, report, *lines)


@app.command()
def disconnect(as_json: AsJson = False) -> None:
    """Remove the saved token. Pages stay in Notion, and pending writes wait."""
    file = Path(Paths.from_environment().notion)
    was_connected = file.exists()
    file.unlink(missing_ok=True)
    said = "notion: disconnected" if was_connected else "notion: not connected"
    terminal.print_result(as_json, {"disconnected": was_connected}, said)


@app.command("list")
def list_pages(limit: notes.Limit = 50, as_json: AsJson = False) -> None:
    """List the pages written to Notion, newest first."""
    result = open_memory().post("pages", {"limit": limit})
    if as_json:
        terminal.print_json(result)
        return
    print(f"{len(result['pages'])} notion page(s):")
    for page in result["pages"]:
        print(one_line(f"{page['conversation_id']} [{page['session_type']}] {page['model']}"))
        print(f"  {one_line(page['url'], 2000)}\n  synthesized {page['synthesized_at']}")


@app.command()
def resync(as_json: AsJson = False) -> None:
    """Try every pending write now, also those that had stopped."""
    if not accounts.load_account(Paths.from_environment().notion):
        raise InvalidInput(f"Notion is not connected. Run {CONNECT}.")
    drained, pending = _drain(open_memory())
    result = {"drained": drained, "still_pending": len(pending), "pending": pending}
    said = f"drained: {drained}\nstill pending: {len(pending)}"
    terminal.print_result(as_json, result, said, *map(_pending_line, pending))
    if pending:
        raise typer.Exit(1)


def _drain(api: Api) -> tuple[int, list[Json]]:
    before = len(api.post("outbox", {})["pending"])
    deadline = time.monotonic() + _RESYNC_SECONDS
    pending = api.post("outbox", {"retry": True})["pending"]
    with terminal.progress_bars() as bars:
        task = bars.add_task("Writing to Notion", total=before)
        while time.monotonic() < deadline and any(_is_worth_a_wait(each) for each in pending):
            time.sleep(0.1)
            pending = api.post("outbox", {})["pending"]
            bars.update(task, completed=max(before - len(pending), 0))
    return max(before - len(pending), 0), pending


def _is_worth_a_wait(write: Json) -> bool:
    is_soon: bool = write.get("next_try_in", 0) < _SOON_SECONDS
    return is_soon and not write["stopped"] and write["attempts"] < _RESYNC_TRIES


@app.command()
def sample(
    type_: Annotated[Literal["study", "debug"], Option("--type", help="Which kind.")] = "study",
) -> None:
    """Print an example Summary, then the Notion blocks made from it. This needs no network."""
    from chatmem.notes import layout
    from chatmem.notes.notion import blocks
    from chatmem.notes.samples import sample_summary

    summary = sample_summary(type_)
    terminal.print_json(summary.model_dump(exclude_defaults=True))
    terminal.print_json(blocks.render(layout.sections(summary), {}))


app.command("coverage")(notes.coverage)


def _described(account: Account) -> Json:
    return {
        "connected_at": account.connected_at,
        "parent_page_id": account.parent_page_id,
        "auto_synthesize": asdict(account.auto_synthesize),
    }


def _auto(account: Account) -> str:
    rule = account.auto_synthesize
    if not rule.enabled:
        return "off"
    occasions = []
    if rule.message_threshold:
        occasions.append(f"after {rule.message_threshold} messages")
    if rule.idle_minutes:
        idle = f"after {rule.idle_minutes:g} idle minutes with {rule.min_messages} messages"
        occasions.append(idle)
    return "on, " + ", or ".join(occasions)


def _pending_line(write: Json) -> str:
    if "next_try_in" in write:
        state = f"waits {write['next_try_in']:,} s for its next try"
    elif write["stopped"]:
        state = "stopped"
    else:
        state = "retrying" if write["attempts"] else "being written"
    return f"  {write['conversation_id']} {state}. {write.get('problem', '')}".rstrip()
