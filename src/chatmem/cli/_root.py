"""The root of the command tree, and the options that many commands share."""

from typing import Annotated

import typer

from chatmem import __version__

root = typer.Typer(
    name="chatmem",
    # A traceback's local variables would show the text of chats.
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Go ahead without asking.")]


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"chatmem version {__version__}")
        raise typer.Exit


@root.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """One private memory for all of your AI chats."""
