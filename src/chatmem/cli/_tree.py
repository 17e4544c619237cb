"""Running a command with only its own module loaded."""

import json
import os
from copy import copy
from importlib import import_module
from pathlib import Path

import typer
from typer.main import get_command
from typer.models import CommandInfo

from chatmem.cli._plain_values import accept_plain_values
from chatmem.cli._root import root

_ROOT_FLAGS = ("-h", "--help", "--version", "--install-completion", "--show-completion")


def run_command(arguments: list[str]) -> None:
    command = get_command(_tree_for(_words_before_the_cursor() or arguments))
    accept_plain_values(command)
    command(arguments, prog_name="chatmem")


def _words_before_the_cursor() -> list[str]:
    """A shell that asks for completions passes its line in the environment."""
    if "_CHATMEM_COMPLETE" not in os.environ:
        return []
    line = os.environ.get("_TYPER_COMPLETE_ARGS") or os.environ.get("COMP_WORDS", "")
    words = line.split()[1:]
    if "COMP_CWORD" in os.environ:
        return words[: int(os.environ["COMP_CWORD"]) - 1]
    return words if line.endswith(" ") else words[:-1]


def _tree_for(words: list[str]) -> typer.Typer:
    """As much of the command tree as these words need."""
    listed = json.loads(Path(__file__).with_name("commands.json").read_bytes())
    name = words[0]
    tree = copy(root)
    tree.registered_groups = []
    if name in listed:
        module = import_module(f"chatmem.cli.{listed[name]['module']}")
        tree.registered_commands = [each for each in root.registered_commands if each.name == name]
        if not tree.registered_commands:
            tree.add_typer(module.app, name=name)
    elif name in _ROOT_FLAGS:
        # These end before any command runs, so names and summaries are enough.
        tree.registered_commands = [
            CommandInfo(other, callback=lambda: None, help=entry["summary"])
            for other, entry in listed.items()
        ]
    else:
        from chatmem.cli.app import app

        return app
    return tree
