"""Rewrite the files that are generated from the code. A test fails when one is stale."""

import json
import os
import shutil
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, KNOWN_PROTOCOL_VERSIONS
from starlette.testclient import TestClient

from chatmem.operations.table import OPERATIONS
from chatmem.relay.handshake import VERSION_KEY
from scripts import sdks
from scripts.reference.clients import clients_page
from scripts.reference.commands import commands_index, commands_page
from scripts.reference.routes import routes_page
from scripts.reference.sdk import sdk_page
from scripts.reference.settings import settings_page
from scripts.reference.tools import tools_page
from scripts.surface import surface, unserved_client

ROOT = Path(__file__).resolve().parent.parent
SURFACE = ROOT / "tests/compatibility/surface.txt"
TYPESCRIPT = ROOT / "sdk/typescript"
_LISTINGS = ("ping", "tools/list", "prompts/list", "resources/list", "resources/templates/list")


def _ask(client: TestClient, revision: str, method: str) -> dict[str, Any]:
    params: dict[str, Any] = {}
    if method == "initialize":
        caller = {"name": "generate", "version": "1"}
        params = {"protocolVersion": revision, "capabilities": {}, "clientInfo": caller}
    elif revision not in HANDSHAKE_PROTOCOL_VERSIONS:
        params = {
            "_meta": {VERSION_KEY: revision, "io.modelcontextprotocol/clientCapabilities": {}}
        }
    reply = client.post(
        "/mcp",
        json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params},
        headers={"MCP-Protocol-Version": revision, "Mcp-Method": method},
    ).json()
    return {name: reply[name] for name in ("result", "error") if name in reply}


def handshake() -> str:
    replies: list[dict[str, Any]] = []
    revisions: dict[str, dict[str, int]] = {}
    with unserved_client() as client:
        for revision in KNOWN_PROTOCOL_VERSIONS:
            opening = ["initialize"] if revision in HANDSHAKE_PROTOCOL_VERSIONS else []
            for method in (*opening, "server/discover", *_LISTINGS):
                reply = _ask(client, revision, method)
                if reply not in replies:
                    replies.append(reply)
                revisions.setdefault(revision, {})[method] = replies.index(reply)
    lines = ",\n".join(map(json.dumps, replies))
    return f'{{"revisions": {json.dumps(revisions)},\n"replies": [\n{lines}\n]}}\n'


def openapi() -> str:
    with unserved_client() as client:
        return json.dumps(client.get("/openapi.json").json(), indent=1) + "\n"


def tools_reference() -> str:
    with unserved_client() as client:
        tools, prompts = (
            _ask(client, HANDSHAKE_PROTOCOL_VERSIONS[-1], f"{kind}/list")["result"][kind]
            for kind in ("tools", "prompts")
        )
    return tools_page(tools, prompts)


def routes_reference() -> str:
    return routes_page(json.loads(openapi()))


def own_traffic() -> str:
    tools = {each.name: each.tool for each in OPERATIONS if each.tool}
    commands = [each.command for each in OPERATIONS if each.command]
    listed = {
        "tools": [name for name, tool in tools.items() if not tool.known_by],
        "common_tools": {name: tool.known_by for name, tool in tools.items() if tool.known_by},
        "commands": [command.words for command in commands if command.prints_history],
    }
    return json.dumps(listed, indent=1) + "\n"


def offered() -> str:
    """It only grows: to take a line out is to break someone's program."""
    earlier = SURFACE.read_text(encoding="utf-8").splitlines()
    return "".join(f"{line}\n" for line in sorted({*earlier, *surface()}))


def refuse_withdrawals() -> None:
    if gone := sorted(set(SURFACE.read_text(encoding="utf-8").splitlines()) - surface()):
        raise SystemExit(
            "These are no longer offered:\n  "
            + "\n  ".join(gone[:20])
            + "\nIf they were released, bring them back. If they were only drafts, run "
            "`git checkout tests/compatibility/surface.txt`, and then this again."
        )


def write_typescript_types() -> None:
    """openapi.ts, from docs/openapi.json. `npm run check` fails when it is stale."""
    path = os.pathsep.join([str(ROOT / ".venv/node22/bin"), os.environ.get("PATH", os.defpath)])
    npm = shutil.which("npm", path=path)
    if not (npm and (TYPESCRIPT / "node_modules/openapi-typescript").is_dir()):
        print(
            "sdk/typescript/src/openapi.ts was not written. If docs/openapi.json has changed, get "
            "Node 20 or later, and run:\n"
            "  cd sdk/typescript && npm install --no-package-lock && npm run generate"
        )
        return
    command = [npm, "run", "--silent", "generate"]
    if subprocess.run(command, cwd=TYPESCRIPT, env=os.environ | {"PATH": path}).returncode:
        raise SystemExit("sdk/typescript/src/openapi.ts was not written, for the reason above.")


_SDK_FILES = {
    ROOT / "src/chatmem/sdk/client.py": sdks.python_client,
    ROOT / "src/chatmem/sdk/async_client.py": sdks.python_async_client,
    TYPESCRIPT / "src/client.ts": sdks.typescript_client,
    TYPESCRIPT / "src/shapes.ts": sdks.typescript_shapes,
}
GENERATED: dict[Path, Callable[[], str]] = {
    # The SDKs come first, since the reference and the surface import the Python one.
    **{path: partial(fill, path) for path, fill in _SDK_FILES.items()},
    ROOT / "src/chatmem/cli/commands.json": commands_index,
    ROOT / "src/chatmem/relay/handshake.json": handshake,
    ROOT / "src/chatmem/sources/own_traffic.json": own_traffic,
    ROOT / "docs/openapi.json": openapi,
    ROOT / "docs/reference/clients.md": clients_page,
    ROOT / "docs/reference/commands.md": commands_page,
    ROOT / "docs/reference/tools.md": tools_reference,
    ROOT / "docs/reference/settings.md": settings_page,
    ROOT / "docs/reference/http.md": routes_reference,
    ROOT / "docs/reference/python.md": sdk_page,
    SURFACE: offered,
}

if __name__ == "__main__":
    for path, generate in GENERATED.items():
        path.write_text(generate(), encoding="utf-8")
    write_typescript_types()
    refuse_withdrawals()
