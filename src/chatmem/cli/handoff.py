"""`chatmem handoff`."""

import os
import shutil
import subprocess
import sys
from typing import TYPE_CHECKING, Annotated, NoReturn

from typer import Argument, BadParameter, Option

from chatmem.cli import _names, terminal
from chatmem.cli._root import AsJson, root
from chatmem.cli.hits import SHORT_ID
from chatmem.cli.opening import open_memory, resolve_ids
from chatmem.cli.reading import name_of
from chatmem.host.paths import names_no_project
from chatmem.records.errors import InvalidInput
from chatmem.records.text import one_line
from chatmem.rpc.api import Api, Json

if TYPE_CHECKING:
    from chatmem.clients.description import Client


@root.command("handoff")
def handoff(
    conversation_id: Annotated[
        str | None, Argument(metavar="[ID]", help="By default, this project's latest chat.")
    ] = None,
    *,
    to: Annotated[
        str,
        Option(
            metavar="CLIENT",
            help="Where to carry on, such as codex.",
            autocompletion=_names.all_clients,
        ),
    ],
    start: Annotated[
        bool, Option("--start", help="Start the client with the prompt, rather than print it.")
    ] = False,
    arg: Annotated[
        list[str] | None, Option(help="An argument for the client; repeat for more.")
    ] = None,
    token_budget: Annotated[
        int, Option(help="The brief's size, at four characters a token.")
    ] = 1500,
    as_json: AsJson = False,
) -> None:
    """Carry on a chat in another client, with its brief as the first prompt."""
    from chatmem.work.handoff import first_prompt

    client = _client_named(to)
    if start and as_json:
        raise BadParameter("give either that or --json.", param_hint="--start")
    if (start or arg) and not client.start:
        raise InvalidInput(
            f"chatmem cannot start {client.title}. Leave out --start and --arg, and paste the "
            "prompt into a new chat there."
        )
    api = open_memory()
    chat = _chat_to_hand_off(api, conversation_id)
    brief = api.post("brief", {"conversation_id": chat["id"], "token_budget": token_budget})
    prompt = first_prompt(chat["id"][:SHORT_ID], brief["text"])
    command = client.start_command(prompt, arg or [])
    # With no id, the chat is this project's, and this may be another clone of it.
    directory = _project_if_here(chat) if conversation_id else os.getcwd()
    if as_json:
        result = {"conversation_id": chat["id"], "client": client.name, "prompt": prompt}
        terminal.print_json(result | {"command": command, "directory": directory})
        return
    active = terminal.local_time(chat["updated_at"])
    terminal.warn(f"From {one_line(chat['client_id'], 30)}, {active}: {name_of(chat)}")
    if start and command:
        terminal.warn(f"Starting {client.title} in {one_line(directory, 1000)}")
        _become(command, directory)
    print(prompt)
    other_way = ", or run this again with --start" if command else ""
    terminal.warn(f"\nPaste that into a new chat in {client.title}{other_way}.")


def _client_named(name: str) -> "Client":
    """People also know a client by its program, such as `claude`."""
    from chatmem.clients.catalog import clients

    programs = {each.start.split()[0]: each for each in clients().values() if each.start}
    client = (programs | clients()).get(name.lower())
    if client is None:
        raise BadParameter(f"choose one of {', '.join(clients())}.", param_hint="--to")
    return client


def _chat_to_hand_off(api: Api, conversation_id: str | None) -> Json:
    request: Json = {"limit": 1}
    if conversation_id:
        whole_id = resolve_ids(api, [conversation_id])[0]
        return dict(api.post("read", request | {"conversation_id": whole_id})["conversation"])
    if not names_no_project(os.getcwd()):
        request["project"] = os.getcwd()
    found = api.post("list", request | {"top_level": True})["conversations"]
    if not found:
        raise InvalidInput("No chat of this project is stored. Give an id from `chatmem list`.")
    return dict(found[0])


def _project_if_here(chat: Json) -> str:
    from chatmem.host.same_file import is_local

    project: str = chat.get("project", "")
    return project if is_local(project) and os.path.isdir(project) else os.getcwd()


def _become(command: list[str], directory: str) -> NoReturn:
    program = shutil.which(command[0])
    if program is None:
        raise InvalidInput(f"`{command[0]}` is not on the PATH. Install it, or leave out --start.")
    # Windows runs these through cmd.exe, which would take the chat's text for commands.
    if program.lower().endswith((".cmd", ".bat")):
        raise InvalidInput(f"{program} needs a shell. Leave out --start, and paste the prompt.")
    command = [os.path.abspath(program), *command[1:]]
    if sys.platform == "win32":
        raise SystemExit(subprocess.run(command, cwd=directory).returncode)
    os.chdir(directory)
    os.execve(command[0], command, os.environ | {"PWD": directory})
