"""`chatmem import` and `export`."""

import sys
from pathlib import Path
from typing import Annotated, Literal
from uuid import UUID

import typer
from typer import Argument, Option

from chatmem.cli import pipes, terminal
from chatmem.cli._root import AsJson, Yes, root
from chatmem.cli.filters import with_filters
from chatmem.cli.opening import open_memory, resolve_ids, start_ahead, warn_if_not_moved
from chatmem.cli.sources import User
from chatmem.records.errors import InvalidInput
from chatmem.records.text import counted
from chatmem.rpc.api import Json


@root.command("import")
def import_chats(
    paths: Annotated[
        list[Path] | None,
        Argument(readable=False, help="Files, folders or zips; - is standard input."),
    ] = None,
    file: Annotated[
        list[Path] | None, Option("--file", "-f", readable=False, help="The same as a path.")
    ] = None,
    stdin: Annotated[bool, Option("--stdin", help="Read standard input.")] = False,
    model: Annotated[str | None, Option(help="For plain files: the model.")] = None,
    provider: Annotated[str | None, Option(help="For plain files: the provider.")] = None,
    client_id: Annotated[str | None, Option(help="For plain files: the client.")] = None,
    title: Annotated[str | None, Option(help="For plain files: the title.")] = None,
    conversation_id: Annotated[
        str | None, Option(help="For plain files: add to this conversation.")
    ] = None,
    user: User = None,
    unforget: Annotated[bool, Option("--unforget", help="Bring back what was forgotten.")] = False,
    as_json: AsJson = False,
) -> None:
    """Import chats. The format is told from the content, and a second run adds nothing."""
    named = [*(paths or []), *(file or [])]
    if stdin:
        named.append(Path("-"))
    if not named:
        raise typer.BadParameter("give a file, folder or zip, or --stdin")
    start_ahead()
    from chatmem.cli._importing import run_import
    from chatmem.sources.plain import Plain

    api = open_memory()
    target = UUID(resolve_ids(api, [conversation_id])[0]) if conversation_id else None
    plain = Plain(model, provider, client_id, title, target)
    if not run_import(api, named, plain, user, unforget, as_json):
        raise typer.Exit(1)


@root.command("export")
@with_filters()
def export(
    output: Annotated[
        Path | None, Option("--output", "-o", help="A file, in place of standard output.")
    ] = None,
    format_: Annotated[
        Literal["archive", "markdown"], Option("--format", help="What to write.")
    ] = "archive",
    *,
    filters: Json,
    yes: Yes = False,
    as_json: Annotated[bool, Option("--json", help="With -o, report in JSON.")] = False,
) -> None:
    """Write whole conversations as an archive, which import reads back, or as Markdown."""
    from chatmem.host.files import replacing

    api = open_memory()
    warn_if_not_moved(api.paths)
    selection = filters | {"conversation_ids": resolve_ids(api, filters["conversation_ids"])}
    pieces = api.stream("export", selection | {"format": format_})
    if output is None or output == Path("-"):
        sys.stdout.buffer.writelines(pieces)
        return
    terminal.ask_before_replacing(output, yes)
    try:
        # A device or a pipe cannot be replaced; a file is, and only by a whole archive.
        special = output.exists() and not output.is_file()
        with pipes.open_named(output, "wb") if special else replacing(output) as target:
            target.writelines(pieces)
    except OSError as error:
        reason = f"cannot write {output}: {error.strerror}. Choose another place."
        raise InvalidInput(reason) from None
    count = api.post("count", selection)["conversations"]
    if as_json:
        terminal.print_json({"path": str(output), "conversations": count})
    else:
        terminal.warn(f"Wrote {counted(count, 'conversation')} to {output}.")
