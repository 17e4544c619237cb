"""`chatmem init`."""

import json
import os
import shlex
import sys
from typing import Any

from chatmem.cli import terminal
from chatmem.cli.opening import open_memory
from chatmem.cli.options import AsJson
from chatmem.host.paths import Paths


def init(as_json: AsJson = False) -> None:
    """Set up the database and the model, and show how to connect clients."""
    api = open_memory(with_model=True)
    paths, model = api.paths, api.post("open", {})["model"]
    if model != "ready":
        terminal.warn("The embedding model could not be downloaded: search uses words until it is.")
    entry = server_entry()
    database = os.path.realpath(paths.postgres)
    if as_json:
        places = {"data": paths.data, "cache": paths.cache, "database": database}
        terminal.print_json({**places, "model": model, "mcp_server": entry})
        return
    variables = [part for pair in entry.get("env", {}).items() for part in ("-e", "=".join(pair))]
    claude = ["claude", "mcp", "add", "--scope", "user", "chatmem", *variables]
    print(f"""chatmem is ready.

  data:      {paths.data}
  database:  {database}
  runtime:   {paths.cache}

Claude Code:
  {shlex.join([*claude, *["--"] * bool(variables), entry["command"], *entry["args"]])}

Claude Desktop, Cursor and most others, in their MCP settings:
  {json.dumps({"mcpServers": {"chatmem": entry}})}

Codex, in ~/.codex/config.toml:
  [mcp_servers.chatmem]
  {_toml_lines(entry)}
  startup_timeout_sec = 60

Tools: search_history, get_conversation, list_conversations, record_message

Next: chatmem import ~/.claude/projects, or the zip of a ChatGPT export.""")


def server_entry() -> dict[str, Any]:
    """How a client starts this very chatmem, whatever PATH and environment it has."""
    script = os.path.abspath(sys.argv[0])
    entry: dict[str, Any] = {"command": script, "args": ["mcp"]}
    if os.path.basename(script) != "chatmem":
        entry = {"command": sys.executable, "args": ["-m", "chatmem", "mcp"]}
    paths = Paths.from_environment()
    if any(
        map(os.environ.get, ("CHATMEM_HOME", "CHATMEM_CACHE", "XDG_DATA_HOME", "XDG_CACHE_HOME"))
    ):
        entry["env"] = {"CHATMEM_HOME": paths.data, "CHATMEM_CACHE": paths.cache}
    return entry


def _toml_lines(entry: dict[str, Any]) -> str:
    def literal(value: object) -> str:
        if isinstance(value, dict):
            return (
                "{ " + ", ".join(f"{key} = {literal(item)}" for key, item in value.items()) + " }"
            )
        return json.dumps(value, ensure_ascii=False)

    return "\n  ".join(f"{key} = {literal(value)}" for key, value in entry.items())
