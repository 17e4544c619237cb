"""`chatmem web` and `token`."""

import os
import sys
import webbrowser
from html import escape
from pathlib import Path
from typing import Annotated

from typer import Option

from chatmem.cli import terminal
from chatmem.cli._root import AsJson, root
from chatmem.cli.opening import open_memory
from chatmem.host.files import write_file

_REDIRECT = '<!doctype html><title>chatmem</title><meta http-equiv="refresh" content="0;url={}">\n'


@root.command("web")
def web(
    no_open: Annotated[bool, Option("--no-open", help="Only print the link.")] = False,
    as_json: AsJson = False,
) -> None:
    """Open the page for searching, reading and looking after your chats."""
    api = open_memory()
    if not (no_open or as_json) and _has_a_screen():
        # The link goes through a private file, since others can see a browser's arguments.
        opener = Path(api.paths.run, "open.html")
        write_file(opener, _REDIRECT.format(escape(api.post("ticket", {})["link"])).encode())
        webbrowser.open(opener.as_uri())
        terminal.warn("If no page opened, use this link. It works once, within two minutes.")
    ticket = api.post("ticket", {})
    terminal.print_result(as_json, ticket, ticket["link"])


@root.command("token")
def token(
    renew: Annotated[
        bool, Option("--renew", help="Make a new one; the old stops working.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Print the bearer token for the daemon's URL, which `chatmem status` shows."""
    found = open_memory().post("token", {"renew": renew})
    terminal.print_result(as_json, found, found["token"])


def _has_a_screen() -> bool:
    """With no screen, a text browser would open and take over the terminal."""
    shown = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    return sys.platform != "linux" or any(map(os.environ.get, shown))
