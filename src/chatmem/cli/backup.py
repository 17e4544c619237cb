"""`chatmem backup` and `restore`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from chatmem.cli import terminal
from chatmem.cli._root import AsJson, Yes, root
from chatmem.cli.opening import open_memory, warn_if_not_moved
from chatmem.records.errors import InvalidInput
from chatmem.records.text import counted
from chatmem.rpc.api import Api, Json

_ASIDES = {
    "unchanged": "already stored",
    "forgotten": "left out, as forgotten since",
    "removed": "removed from here, as the backup had forgotten them",
}


@root.command("backup")
def backup(
    file: Annotated[Path, Argument(help="The file to write, such as chatmem.zip.")],
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Write everything that cannot be rebuilt to one file. Clients can go on writing."""
    if file == Path("-") or (file.exists() and not file.is_file()):
        raise InvalidInput(f"{file} is not a file. Name the file to write, such as chatmem.zip.")
    terminal.ask_before_replacing(file, yes)
    api = open_memory()
    warn_if_not_moved(api.paths)
    result = api.post("backup", {"path": bytes(file.absolute()).hex()})
    terminal.print_result(as_json, result, f"Backed up {_amount(result)} to {file}.")


@root.command("restore")
def restore(
    file: Annotated[Path, Argument(help="A file from `chatmem backup`, or from backups/.")],
    as_json: AsJson = False,
) -> None:
    """Merge a backup into the memory. What has been forgotten stays forgotten."""
    result = open_memory().post("restore", {"path": bytes(file.resolve()).hex()})
    terminal.print_result(as_json, result, f"Restored {_amount(result)}.", *_asides(result))


def move_from_0_3(api: Api) -> Json:
    result = api.post("move", {})
    print(f"Brought over {_amount(result)} from chatmem 0.3.", *_asides(result), sep="\n")
    if result["pending_writes"]:
        print(f"Queued {counted(result['pending_writes'], 'pending Notion write')}.")
    for path in result["unreadable"]:
        terminal.warn(f"Left out {path}: it is damaged, or its conversation is gone.")
    print("Its own files are untouched. `chatmem redact` replaces any secrets in these chats.\n")
    return result


def _amount(result: Json) -> str:
    messages = counted(result["messages"], "message")
    return f"{counted(result['conversations'], 'conversation')} and {messages}"


def _asides(result: Json) -> list[str]:
    return [f"{counted(result[k], 'message')} {said}" for k, said in _ASIDES.items() if result[k]]
