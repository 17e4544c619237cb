"""`chatmem mcp`, `daemon` and `status`."""

import json
import os
import platform
import sys
from typing import Annotated

import typer

from chatmem import __version__
from chatmem.cli import terminal
from chatmem.cli._root import AsJson, root
from chatmem.cli.service import service_state
from chatmem.host import versions
from chatmem.host.database_url import database_url
from chatmem.host.paths import Paths
from chatmem.records.text import counted
from chatmem.rpc.api import Api, Json

Port = Annotated[
    int | None,
    typer.Option(
        min=1, max=65535, help="The daemon's HTTP port, if this starts it. Default 54330."
    ),
]
_COUNTS = ("conversations", "messages", "pending_embeddings")


@root.command("mcp")
def mcp(port: Port = None) -> None:
    """Serve MCP on standard input and output. Clients run this."""
    from chatmem.relay.stdio import serve_stdio

    if port:
        os.environ["CHATMEM_PORT"] = str(port)
    serve_stdio()


@root.command("daemon")
def daemon(
    port: Port = None,
    environment: Annotated[str, typer.Option(hidden=True, help="JSON, for a logon task.")] = "{}",
) -> None:
    """Run the daemon in the foreground. Other commands start one by themselves."""
    from chatmem.server.daemon import run_daemon

    os.environ.update(json.loads(environment))
    paths = Paths.from_environment()
    if versions.newest_python(paths) != sys.executable:
        versions.become_newest(paths)
    # A service takes over from a daemon that a caller started first.
    while os.environ.get("CHATMEM_SERVICE"):
        Api(paths).stop()
        run_daemon(paths, on_demand=False, port=port)
    run_daemon(paths, on_demand=False, port=port)
    print(f"A daemon is already running for {paths.data}.")


@root.command("status")
def status(as_json: AsJson = False) -> None:
    """Show whether the daemon runs, and what it holds. This starts nothing."""
    paths = Paths.from_environment()
    state = Api(paths).status_if_running() or {}
    service = service_state(paths)
    report = {
        "version": __version__,
        "daemon": {"running": bool(state), "pid": state.get("pid"), "url": state.get("url")},
        **{name: state.get(name) for name in (*_COUNTS, "embedding_seconds", "model", "problem")},
        "service": service,
        "data": paths.data,
        "cache": paths.cache,
        "database": "shared" if database_url(paths) else os.path.realpath(paths.postgres),
    }
    if as_json:
        terminal.print_json(report)
        return
    lines = {
        "version": f"{__version__} on {platform.system()} {platform.machine()}",
        "binary": sys.argv[0],
        **{name: report[name] for name in ("data", "database", "cache")},
        "daemon": "stopped; it starts when needed",
        "service": "not installed",
    }
    if state:
        lines["daemon"] = f"running (pid {state['pid']}) at {state.get('url')}"
    if service:
        lines["service"] = f"{'running' if service['running'] else 'stopped'}, {service['path']}"
    if state.get("ready"):
        lines |= {name.replace("_", " "): f"{state[name]:,}" for name in _COUNTS}
        lines |= _embedding_lines(state)
    elif state.get("problem"):
        lines["problem"] = state["problem"]
    elif state:
        lines["set-up"] = state["stage"]["doing"]
    for label, value in lines.items():
        print(f"{label + ':':<20}{value}")


def _embedding_lines(state: Json) -> dict[str, str]:
    waiting = f"{state['pending_embeddings']:,}"
    if state["model"] == "off":
        if state["pending_embeddings"]:
            waiting += ", until embedding is turned on"
        return {"pending embeddings": waiting, "model": "off; search uses words only"}
    if seconds := state.get("embedding_seconds"):
        waiting += f", done in {roughly(seconds)}"
    return {"pending embeddings": waiting, "model": state["model_problem"] or state["model"]}


def roughly(seconds: int) -> str:
    if seconds < 60:
        return "under a minute"
    if seconds < 2 * 3600:
        return f"about {counted(round(seconds / 60), 'minute')}"
    return f"about {counted(round(seconds / 3600), 'hour')}"
