"""config.toml, with the keys and defaults of the code, and the environment variables."""

import json
from dataclasses import fields

from chatmem.host.settings import Settings
from scripts.reference.markdown import page, table

MEANINGS = {
    "idle_minutes": "How long a daemon that was started on demand stays when idle",
    "port": "For [HTTP](../http.md#the-port) on loopback",
    "sync_seconds": "The pause between [syncs](../sync.md)",
    "tool_output_kb": "How much of a tool's output is kept from a client's transcript",
    "embedding": "`false` [turns embedding off](../running.md#turning-embedding-off)",
    "embedding_threads": "Low-priority threads for embedding",
    "embedding_model": "The [model](../running.md#the-embedding-model) for search by meaning",
    "notes_folder": "Where Markdown [notes](../notes.md) go",
    "notes_reminders": "Whether replies say that [notes are due](../notes.md#when-notes-are-due)",
    "sources": "A table of each [captured](../capture.md) source, with its folders",
    "source_users": "A table of whose chats to capture, for a source that holds several people's",
}
_DEFAULTS_IN_WORDS = {
    "embedding_threads": "The number of cores, at most 4",
    "notes_folder": "`notes/` in the data directory",
    "sources": "None",
    "source_users": "None",
}
VARIABLES = {
    "CHATMEM_HOME": "The [data directory](../running.md#files)",
    "CHATMEM_CACHE": "The [cache](../running.md#files) of Postgres's programs and the model",
    "CHATMEM_DATABASE_URL": "A [Postgres of your own](../sharing.md), in place of the embedded one",
    "CHATMEM_NOTION_TOKEN": "The token for [`notion connect`](../notion.md#connecting)",
    "CHATMEM_NOTION_URL": "Another address for Notion's API, for tests",
    "CHATMEM_SYNC_PASSPHRASE": "The passphrase of a [vault](../sync.md), where nobody can be asked",
    "CHATMEM_SYNC_NEW_PASSPHRASE": "Likewise, the new one for `sync passphrase`",
    "CHATMEM_TELEMETRY": "Turns [telemetry](../telemetry.md) on or off",
    "CHATMEM_TELEMETRY_URL": "Where telemetry goes; without it, nowhere",
    "CHATMEM_TELEMETRY_INTERVAL": "How often it is [sent](../telemetry.md#what-is-sent)",
    "CHATMEM_WAIT_SECONDS": "How long one [wait](../running.md) may last; 30 by default",
    "DO_NOT_TRACK": "Turns telemetry off",
}


def settings_page() -> str:
    settings = [
        (f"`{each.name}`", _default(each.name), MEANINGS[each.name]) for each in fields(Settings)
    ]
    parts = [
        "## config.toml",
        "It lies in the [data directory](../running.md#files). Unknown keys are ignored.",
        table(["Key", "Default", "Meaning"], settings),
        "## Environment variables",
        table(["Variable", "Meaning"], [(f"`{name}`", text) for name, text in VARIABLES.items()]),
    ]
    return page("Settings", "None of these has to be set.", parts)


def _default(name: str) -> str:
    if name in _DEFAULTS_IN_WORDS:
        return _DEFAULTS_IN_WORDS[name]
    return f"`{json.dumps(getattr(Settings(), name))}`"
