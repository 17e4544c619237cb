"""`chatmem telemetry`, and its question at the first run."""

import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from chatmem.cli import terminal
from chatmem.cli._root import AsJson
from chatmem.host.opting_out import telemetry_by_environment
from chatmem.host.paths import Paths
from chatmem.host.service import service_manager
from chatmem.records.text import inert
from chatmem.records.times import format_time
from chatmem.rpc.api import Api
from chatmem.telemetry import delivery
from chatmem.telemetry.consent import ingest_url, install_id, load_consent, save_consent

app = typer.Typer(help="Anonymous usage counts.", no_args_is_help=True, rich_markup_mode=None)

_EXPLANATION = """\
Telemetry: chatmem can count calls and time them, with model and client names from a fixed list.
It never includes chats, queries or file names. No address is built in, so nothing is sent unless
CHATMEM_TELEMETRY_URL is set. `chatmem telemetry disable` turns it off."""


@app.command()
def enable(
    crash_reports: Annotated[
        bool, Option("--crash-reports", help="Also report the type and place of failures.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Turn it on."""
    _choose(True, crash_reports, as_json)


@app.command()
def disable(as_json: AsJson = False) -> None:
    """Turn it off, and drop what waits to be sent."""
    _choose(False, False, as_json)


def _choose(enabled: bool, crash_reports: bool, as_json: bool) -> None:
    paths = _prepared()
    save_consent(paths, enabled=enabled, crash_reports=crash_reports)
    if not enabled:
        Api(paths).daemon.call_if_running("POST", "/cli/silence")
        if service_manager().serves(paths):
            advice = "If CHATMEM_TELEMETRY was set at `chatmem install`, install again without."
            terminal.warn(advice)
        for file in delivery.queued(Path(paths.pending_telemetry)):
            file.unlink(missing_ok=True)
    if telemetry_by_environment() not in (None, enabled):
        terminal.warn("CHATMEM_TELEMETRY or DO_NOT_TRACK is set, and overrides this while it is.")
    result = {"enabled": enabled, "crash_reports": crash_reports}
    terminal.print_result(as_json, result, f"telemetry: {_state(enabled)}")


@app.command()
def status(as_json: AsJson = False) -> None:
    """Show whether it is on, why, and where it goes."""
    paths = _prepared()
    consent, identity, url = load_consent(paths), install_id(paths), ingest_url()
    if as_json:
        terminal.print_json(vars(consent) | {"install_id": identity, "ingest_url": url})
        return
    print(f"telemetry: {_state(consent.enabled)} (source: {consent.source})")
    print(f"crash reports: {_state(consent.crash_reports)}\ninstall_id: {identity}")
    print(f"ingest_url: {f'{inert(url)} (source: env)' if url else 'none, so nothing is sent'}")
    sent_to = (Api(paths).status_if_running() or {}).get("telemetry_url")
    if sent_to and not (consent.enabled and sent_to == url):
        print(f"But the running daemon has another environment, and sends to {inert(sent_to)}")


@app.command()
def dump(as_json: AsJson = False) -> None:
    """List the payloads that wait to be sent. Each is a file of JSON."""
    files = delivery.queued(Path(Paths.from_environment().pending_telemetry))
    queued = [
        {
            "path": str(file),
            "bytes": file.stat().st_size,
            "queued_at": format_time(datetime.fromtimestamp(int(file.stat().st_mtime), UTC)),
        }
        for file in files
    ]
    lines = [f"  {each['path']}  {each['bytes']} bytes  {each['queued_at']}" for each in queued]
    terminal.print_result(as_json, {"pending": queued}, f"pending: {len(queued)}", *lines)


def settle_at_first_run(paths: Paths, *, may_ask: bool) -> None:
    if telemetry_by_environment() is False:
        # Saved, since some clients start chatmem with a bare environment.
        save_consent(paths, enabled=False)
    elif not os.path.exists(paths.telemetry):
        print(f"{_EXPLANATION}\n")
        if may_ask:
            save_consent(paths, enabled=terminal.confirm("Leave telemetry on?", True))


def _prepared() -> Paths:
    paths = Paths.from_environment()
    paths.prepare()
    return paths


def _state(enabled: bool) -> str:
    return "enabled" if enabled else "disabled"
