"""`chatmem doctor`: one screen of checks, each failure with its cure."""

import platform
import sys
from collections.abc import Callable, Iterable
from functools import partial
from typing import Annotated

import typer

from chatmem import __version__
from chatmem.cli import terminal
from chatmem.cli._root import AsJson, root
from chatmem.cli.doctor import machine, memory, outside
from chatmem.cli.doctor.check import Check, failed
from chatmem.host.paths import Paths
from chatmem.records.errors import ChatmemError
from chatmem.records.text import one_line

_MARKS = {"ok": "✓", "warning": "!", "failed": "✗"}


@root.command("doctor")
def doctor(
    deep: Annotated[
        bool, typer.Option("--deep", help="Also read all stored data, and compare the indexes.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Check that everything works, and say how to mend what does not."""
    checks = _run(deep)
    is_healthy = all(check.status != "failed" for check in checks)
    if as_json:
        listed = list(map(vars, checks))
        terminal.print_json({"version": __version__, "ok": is_healthy, "checks": listed})
    else:
        system = f"{platform.system()} {platform.machine()}"
        print(one_line(f"chatmem {__version__} on {system}, at {sys.argv[0]}", 500))
        for check in checks:
            print(f"{_MARKS[check.status]} {check.name:<11}{one_line(check.detail, 1500)}")
            if check.cure:
                print(f"{'':13}→ {one_line(check.cure, 1000)}")
    if not is_healthy:
        raise typer.Exit(1)


def _run(deep: bool) -> list[Check]:
    try:
        paths = Paths.from_environment()
    except ChatmemError as error:
        return [failed("home", error)]
    groups: dict[str, Callable[[Paths], Iterable[Check]]] = {
        "home": machine.home,
        "paths": machine.directories,
        "disk": machine.disk,
        "memory": machine.memory,
        "settings": machine.settings,
        "database": partial(memory.daemon_and_data, deep=deep),
        "runtime": machine.runtime,
        "0.3": machine.earlier_version,
        "clients": outside.clients,
        "service": outside.service,
        "telemetry": outside.telemetry,
        "notion": outside.notion,
        "sync": outside.sync,
    }
    checks: list[Check] = []
    for name, group in groups.items():
        # A check that raises must not hide the others.
        try:
            for check in group(paths):
                checks.append(check)
        except (ChatmemError, OSError) as error:
            checks.append(failed(name, error))
    return checks
