"""`chatmem reindex`."""

from typing import Annotated

from typer import Option

from chatmem.cli import terminal
from chatmem.cli._root import AsJson, root
from chatmem.cli.opening import open_memory
from chatmem.records.text import counted


@root.command("reindex")
def reindex(
    embeddings: Annotated[
        bool, Option("--embeddings", help="Also compute every vector again, which can take hours.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Rebuild the indexes from the database, and take up the model that config.toml names."""
    api = open_memory()
    state = api.post("reindex", {"start": True, "embeddings": embeddings})
    target = state["total"]
    with terminal.progress_bars() as bars:
        task = bars.add_task("Indexing", total=target)
        while state["done"] < target:
            bars.update(task, completed=state["done"])
            state = api.post("reindex", {})
    status = open_memory(with_model=True).status_if_running() or {}
    counts = {name: status.get(name, 0) for name in ("messages", "pending_embeddings")}
    lines = [f"Indexed {counted(counts['messages'], 'message')}."]
    if counts["pending_embeddings"] and status.get("model") != "off":
        lines.append(f"{counts['pending_embeddings']:,} will be embedded in the background.")
    terminal.print_result(as_json, counts, *lines)
