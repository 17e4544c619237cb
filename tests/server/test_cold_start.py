"""What the daemon answers with before it has loaded everything, and that the answer is the same."""

import subprocess
import sys
from concurrent.futures import Future

import pytest
from mcp_types.version import KNOWN_PROTOCOL_VERSIONS
from starlette.testclient import TestClient

from chatmem.host.settings import Settings
from chatmem.index import embedder
from chatmem.server import app as routing
from chatmem.server.backend import Backend
from chatmem.server.calls import Calls
from chatmem.wiring import Memory
from tests.support.chats import chat, search, snippets, wait_for_embeddings

PUPPY = "My puppy keeps chewing the sofa — again.\U000e0041"
MCP = "io.modelcontextprotocol/"
SEARCH = {"name": "search_history", "arguments": {"query": "sofa"}}
PLAIN = [
    SEARCH,
    SEARCH | {"_meta": {"progressToken": 3, "example/call": "a"}},
    {"name": "list_conversations"},
    {"name": "search_history", "arguments": {"top_k": "many"}},
]
UNUSUAL = [
    {"name": "no_such_tool"},
    SEARCH | {"arguments": []},
    SEARCH | {"arguments": None},
    SEARCH | {"task": {}},
    SEARCH | {"_meta": {"progressToken": []}},
    SEARCH | {"_meta": {f"{MCP}protocolVersion": "1999-01-01"}},
    SEARCH | {"_meta": {f"{MCP}clientCapabilities": {"roots": 1}}},
    SEARCH | {"_meta": {f"{MCP}clientInfo": {}}},
]


def test_a_first_answer_needs_none_of_the_slowest_libraries():
    script = "import sys, chatmem.server.daemon, chatmem.server.serving; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    slow = {"mcp", "mcp_types", "fastapi", "httpx", "markdown_it", "nacl", "rich", "onnxruntime"}
    assert loaded & {*slow, "chatmem.privacy.finding"} == set()


@pytest.fixture
def client(new_memory):
    memory = new_memory(embedding=False)
    memory.history.import_chats([chat(PUPPY)])
    backend = Backend(memory.paths)
    backend.opened = memory
    app = routing.App(backend, lambda: None, Calls())

    async def on_the_socket(scope, receive, send):
        await app({**scope, "server": None}, receive, send)

    return TestClient(on_the_socket)


def call(client, revision, params, *, as_relay):
    if revision == KNOWN_PROTOCOL_VERSIONS[-1]:
        envelope = {f"{MCP}protocolVersion": revision, f"{MCP}clientCapabilities": {"roots": {}}}
        params = params | {"_meta": envelope | params.get("_meta", {})}
    headers = {"MCP-Protocol-Version": revision, "Mcp-Method": "tools/call"}
    headers |= {"Mcp-Name": params["name"]} | ({"Chatmem-Retry-Key": "a"} if as_relay else {})
    request = {"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": params}
    reply = client.post("/mcp", json=request, headers=headers)
    return reply.status_code, reply.json()


def test_a_relay_gets_what_the_sdk_would_answer(client):
    for revision in KNOWN_PROTOCOL_VERSIONS:
        for params in [*PLAIN, *UNUSUAL]:
            expected = call(client, revision, params, as_relay=False)
            assert call(client, revision, params, as_relay=True) == expected, (revision, params)


def test_a_relay_s_plain_call_does_not_load_the_sdk(monkeypatch, request):
    monkeypatch.setattr(routing, "_build_mcp", lambda _: pytest.fail("the SDK was loaded"))
    client = request.getfixturevalue("client")
    for revision in KNOWN_PROTOCOL_VERSIONS:
        for params in PLAIN:
            assert "content" in call(client, revision, params, as_relay=True)[1]["result"]


def test_a_search_goes_by_words_and_says_so_while_the_model_loads(memory, database, monkeypatch):
    memory.history.import_chats([chat(PUPPY)])
    wait_for_embeddings(memory)
    memory.close()
    monkeypatch.setattr(embedder, "_HURRIED_SECONDS", 0.01)
    model = Future()
    starting = Memory(database, memory.paths, Settings(), model)
    try:
        result = search(starting, "sofa")
        assert result.hits
        assert "by words only: the embedding model is still loading" in result.notice
        model.set_result(None)
        assert snippets(starting, "dog destroying furniture", mode="semantic")
    finally:
        starting.close()
