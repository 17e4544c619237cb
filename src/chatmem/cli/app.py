"""The whole command tree. A command that is run loads only its own part: see `_tree.py`."""

import pkgutil
from importlib import import_module

import typer

from chatmem import cli
from chatmem.cli._root import root

# The order in `chatmem --help`. A command or a group that is not named here follows the others.
_ORDER = (
    "init import search list show brief blame handoff stats web token export connect disconnect "
    "forget redact exclude reindex status mcp daemon doctor backup restore install uninstall "
    "start stop restart sources notes notion sync telemetry"
)


def _load_commands() -> typer.Typer:
    for module in pkgutil.iter_modules(cli.__path__):
        if module.name.startswith("_") or module.name == "app":
            continue
        if group := getattr(import_module(f"chatmem.cli.{module.name}"), "app", None):
            root.add_typer(group, name=module.name)
    places = {name: place for place, name in enumerate(_ORDER.split())}
    for entries in (root.registered_commands, root.registered_groups):
        entries.sort(key=lambda entry: places.get(str(entry.name), len(places)))
    return root


app = _load_commands()
