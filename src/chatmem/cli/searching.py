"""`chatmem search`."""

from typing import Annotated, Literal

from typer import Argument, Option

from chatmem.cli._root import AsJson, root
from chatmem.cli.filters import with_filters
from chatmem.cli.hits import print_search
from chatmem.cli.opening import open_memory, resolve_ids
from chatmem.records.roles import ROLES
from chatmem.rpc.api import Json


@root.command("search")
@with_filters()
def search(
    query: Annotated[list[str], Argument(help='A question, keywords, or an "exact phrase".')],
    top_k: Annotated[int, Option("--top-k", "-n", help="How many hits, at most 100.")] = 10,
    token_budget: Annotated[
        int | None, Option(help="Ceiling for all quoted text. 4000 gives more than usual.")
    ] = None,
    mode: Annotated[
        Literal["hybrid", "keyword", "semantic"], Option(help="By words, by meaning, or both.")
    ] = "hybrid",
    role: Annotated[
        str | None, Option(help="user, assistant, system or tool.", autocompletion=lambda: ROLES)
    ] = None,
    per_conversation: Annotated[int, Option(help="Hits from one conversation.")] = 1,
    *,
    filters: Json,
    as_json: AsJson = False,
) -> None:
    """Find the answer in past chats, by words or by meaning."""
    api = open_memory()
    request = filters | {"conversation_ids": resolve_ids(api, filters["conversation_ids"])}
    request |= {"query": " ".join(query), "top_k": top_k, "token_budget": token_budget}
    request |= {"mode": mode, "role": role, "per_conversation": per_conversation}
    print_search(api, request, as_json)
