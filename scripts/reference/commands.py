"""The commands and their flags, from the real command tree."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import typer

from chatmem.cli.app import app
from scripts.reference.markdown import codes, page, table

_KINDS = {bool: "", str: "text", int: "number", float: "number", Path: "path"}


def commands_page() -> str:
    introduction = (
        "`chatmem COMMAND --help` gives the same. [The command line](../cli.md) covers exit\n"
        "codes, filters and what `--json` prints."
    )
    return page("Commands", introduction, _parts(typer.main.get_command(app), ["chatmem"]))


def commands_index() -> str:
    """Each command's module and summary, so that running one need not load the others."""
    modules = {each.name: each.callback.__module__ for each in app.registered_commands}
    tree: Any = typer.main.get_command(app)
    listed = {
        name: {
            # A group is named after its module.
            "module": modules.get(name, name).removeprefix("chatmem.cli."),
            "summary": command.help.partition("\n\n")[0],
        }
        for name, command in tree.commands.items()
    }
    return json.dumps(listed, indent=1) + "\n"


def _parts(command: Any, words: list[str]) -> Iterator[str]:
    parameters = [each for each in command.params if not getattr(each, "hidden", False)]
    arguments = [_placeholder(each) for each in parameters if each.param_type_name == "argument"]
    yield f"{'#' * max(2, len(words))} {' '.join(words)}"
    yield command.help
    if arguments:
        yield f"```text\n{' '.join([*words, *arguments])}\n```"
    yield table(["Argument or flag", "Takes", "Default", "Meaning"], map(_row, parameters))
    for name, below in getattr(command, "commands", {}).items():
        if not below.hidden:
            yield from _parts(below, [*words, name])


def _name(argument: Any) -> str:
    return str(argument.metavar or argument.name).strip("[].").upper()


def _placeholder(argument: Any) -> str:
    name = _name(argument) + ("..." if argument.nargs == -1 else "")
    return name if argument.required else f"[{name}]"


def _row(parameter: Any) -> list[str]:
    is_flag = parameter.param_type_name == "option"
    spellings = [*parameter.opts, *parameter.secondary_opts] if is_flag else [_name(parameter)]
    meaning = (parameter.help or "") + (" Required." if is_flag and parameter.required else "")
    default = codes([parameter.default]) if parameter.default else ""
    return [codes(spellings), _takes(parameter) if is_flag else "", default, meaning]


def _takes(option: Any) -> str:
    kind = option.type_descriptor.annotation
    if get_origin(kind) is Literal:
        return codes(get_args(kind))
    if get_origin(kind) is list:
        return f"{_KINDS[get_args(kind)[0]]}, repeatable"
    return _KINDS[kind]
