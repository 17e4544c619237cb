"""`chatmem brief`."""

import os
from typing import Annotated

from typer import Argument, BadParameter, Option

from chatmem.cli import terminal
from chatmem.cli._root import AsJson, root
from chatmem.cli.filters import with_filters
from chatmem.cli.opening import open_memory, resolve_ids
from chatmem.host.paths import names_no_project
from chatmem.records.text import inert
from chatmem.rpc.api import Json


@root.command("brief")
@with_filters(but=("conversation_ids", "model"))
def brief(
    conversation_id: Annotated[
        str | None, Argument(metavar="[ID]", help="An id, or a unique start of one.")
    ] = None,
    *,
    filters: Json,
    all_projects: Annotated[bool, Option("--all-projects", help="Not only this one.")] = False,
    token_budget: Annotated[
        int, Option(help="The most to print, at four characters a token.")
    ] = 1000,
    as_json: AsJson = False,
) -> None:
    """Sum up a conversation, or this project's last week of work."""
    chosen = conversation_id or filters["project"]
    if all_projects and chosen:
        raise BadParameter("give it without an ID or --project.", param_hint="--all-projects")
    request = filters | {"token_budget": token_budget}
    is_anywhere = all_projects or filters["file"] or filters["commit"]
    if not (chosen or is_anywhere or names_no_project(os.getcwd())):
        request["project"] = os.getcwd()
    api = open_memory()
    if conversation_id:
        request["conversation_id"] = resolve_ids(api, [conversation_id])[0]
    result = api.post("brief", request)
    text = result.pop("text")
    if as_json:
        terminal.print_json(result)
    elif result["chats"]:
        print(inert(text))
        terminal.warn("\nTo read on: chatmem show ID --around MESSAGE. For more: --token-budget.")
    else:
        terminal.warn("Nothing matches. Try an earlier --since, fewer filters or --all-projects.")
