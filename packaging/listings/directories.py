"""Entries for directories of MCP servers: the official registry, Smithery and a server card."""

import hashlib

from listings.desktop_bundle import DESKTOP_BUNDLE
from listings.published import SUMMARY, Files, Published, as_json
from listings.served import result_of
from release import VERSION

_REGISTRY_SCHEMA = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json"
_SMITHERY = """\
# Starts the chatmem that is installed on the user's machine, where the chats are.
startCommand:
  type: stdio
  configSchema:
    type: object
    properties: {}
  commandFunction: |-
    () => ({ command: "chatmem", args: ["mcp"] })
  exampleConfig: {}
"""


def directory_files(published: Published, desktop_bundle: bytes) -> Files:
    return {
        "mcp/server.json": as_json(_registry_entry(published, desktop_bundle)),
        "mcp/server-card.json": as_json(_server_card()),
        "mcp/smithery.yaml": _SMITHERY,
    }


def _registry_entry(published: Published, desktop_bundle: bytes) -> dict[str, object]:
    # A file of the release, so the entry rests on no name in a package registry.
    package = {
        "registryType": "mcpb",
        "identifier": published.url(DESKTOP_BUNDLE),
        "version": VERSION,
        "fileSha256": hashlib.sha256(desktop_bundle).hexdigest(),
        "transport": {"type": "stdio"},
    }
    return {
        "$schema": _REGISTRY_SCHEMA,
        "name": f"io.github.{published.owner}/chatmem",
        "title": "chatmem",
        "description": SUMMARY,
        "version": VERSION,
        "repository": {"url": published.repository, "source": "github"},
        "packages": [package],
    }


def _server_card() -> dict[str, object]:
    return {
        **result_of("initialize"),
        "authentication": {"required": False, "schemes": []},
        **result_of("tools/list"),
        **result_of("prompts/list"),
        **result_of("resources/list"),
    }
