"""`chatmem sync`. A passphrase is used in this process alone."""

import os
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from chatmem.cli import sync_report, terminal
from chatmem.cli._root import AsJson
from chatmem.cli.opening import open_memory
from chatmem.host.paths import Paths
from chatmem.records.errors import ChatmemError, InvalidInput
from chatmem.records.text import inert
from chatmem.rpc.api import Api, Json

if TYPE_CHECKING:
    from chatmem.sync.link import Link

app = typer.Typer(
    help="Share one memory between your machines, end-to-end encrypted.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

_Url = Annotated[str, Argument(metavar="URL", help="A synced folder, or s3://bucket/prefix.")]
_Endpoint = Annotated[str | None, Option(help="The address of an S3 service other than AWS.")]
_Region = Annotated[str | None, Option(help="The bucket's region.")]
_KEEP_THE_CODE = (
    "It opens the vault without the passphrase. Write it down now: it is not shown again."
)


@app.command()
def init(
    url: _Url, endpoint: _Endpoint = None, region: _Region = None, as_json: AsJson = False
) -> None:
    """Make a new vault, and send this memory to it."""
    from chatmem.cli import _sync_prompts
    from chatmem.sync import setup

    place = _sync_prompts.place(url, endpoint, region)
    setup.require_vacant(place)
    api = _open_unless_in_another_vault(None)
    link, code = setup.create(place, _sync_prompts.passphrase("New passphrase", is_new=True))
    if not as_json:
        print(inert(f"Made the vault {link.vault} at {place.url}."))
        print(f"Recovery code: {code}\n{_KEEP_THE_CODE}", flush=True)
    _connect(api, link, {"recovery_code": code}, as_json)


@app.command()
def join(
    url: _Url,
    vault: Annotated[str | None, Option(help="Refuse any vault but the one with this id.")] = None,
    endpoint: _Endpoint = None,
    region: _Region = None,
    as_json: AsJson = False,
) -> None:
    """Merge this memory with a vault. The recovery code works in place of the passphrase."""
    from chatmem.cli import _sync_prompts
    from chatmem.sync import setup

    place = _sync_prompts.place(url, endpoint, region)
    found = setup.find(place, vault.strip().lower() if vault else None)
    link = setup.unlock(place, found, _sync_prompts.passphrase("Passphrase or recovery code"))
    api = _open_unless_in_another_vault(link.vault)
    if not as_json:
        print(inert(f"Joined the vault {link.vault} at {place.url}."), flush=True)
    _connect(api, link, {}, as_json)


@app.command()
def now(as_json: AsJson = False) -> None:
    """Send and receive at once. The daemon also does so by itself."""
    sync_report.finish(_connected().post("sync_now", {}), as_json)


@app.command()
def status(as_json: AsJson = False) -> None:
    """Show the vault, the last sync, and any file that is waited for or damaged."""
    is_on = os.path.exists(Paths.from_environment().sync)
    found = open_memory().post("sync_status", {}) if is_on else {"connected": False, "problems": []}
    terminal.print_result(as_json, found, *sync_report.status_lines(found))


@app.command()
def check(
    repair: Annotated[
        bool, Option("--repair", help="Write anew from this machine what is damaged.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Sync, then read and authenticate every file of the vault."""
    sync_report.finish(_connected().post("sync_check", {"repair": repair}), as_json)


@app.command()
def passphrase(
    new_recovery_code: Annotated[
        bool, Option("--new-recovery-code", help="Replace the recovery code too.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Change the passphrase. Machines that have joined go on as they are."""
    from chatmem.cli import _sync_prompts
    from chatmem.sync import setup

    last_seen = _connected().post("sync_status", {}).get("key_file")
    link = _link()
    chosen = _sync_prompts.passphrase("New passphrase", _sync_prompts.NEW_PASSPHRASE, is_new=True)
    code = setup.change_passphrase(link, chosen, last_seen, renew_code=new_recovery_code)
    result = {"vault": link.vault}
    said = "The recovery code stays."
    if code:
        result["recovery_code"] = code
        said = f"New recovery code: {code}\n{_KEEP_THE_CODE}"
    terminal.print_result(as_json, result, f"Changed the passphrase. {said}")


@app.command()
def disconnect(as_json: AsJson = False) -> None:
    """Stop syncing this machine. Its chats and the vault stay as they are."""
    before = open_memory().post("sync_disconnect", {})
    result = {"disconnected": before["was_on"], "unsent": before["unsent"]}
    said = "Disconnected. This machine keeps its chats, and the vault keeps its files."
    terminal.print_result(as_json, result, said if before["was_on"] else "Sync was not set up.")
    if before["unsent"]:
        terminal.warn("Its latest changes had not been sent. They go when it joins again.")


def _link() -> "Link":
    from chatmem.sync.link import load_link

    link = load_link(Paths.from_environment().sync)
    if not link:
        raise InvalidInput("sync is not set up. Run `chatmem sync init` or `chatmem sync join`.")
    return link


def _connected() -> Api:
    _link()
    return open_memory()


def _open_unless_in_another_vault(wanted: str | None) -> Api:
    api = open_memory()
    current = api.post("sync_vault", {})["vault"]
    if current not in (None, wanted):
        raise InvalidInput(
            f"this machine syncs with the vault {current}, so nothing was written. To leave that "
            "one, run `chatmem sync disconnect` first."
        )
    return api


def _connect(api: Api, link: "Link", extra: Json, as_json: bool) -> None:
    described = {"url": link.place.url, "vault": link.vault, **extra}
    try:
        api.post("sync_connect", link.model_dump())
        result = api.post("sync_now", {})
    except ChatmemError as error:
        # The recovery code must not be lost with the first sync.
        if as_json:
            terminal.print_json(described | {"error": str(error)})
        raise
    sync_report.finish(described | result, as_json)
