"""Everything that programs may rely on, one line for each. `generate.py` records it."""

import inspect
from collections.abc import Iterator
from dataclasses import fields
from typing import Any, Literal, get_args, get_origin

import typer
from starlette.testclient import TestClient
from starlette.types import Receive, Scope, Send

import chatmem
from chatmem.cli.app import app as cli
from chatmem.host.paths import Paths
from chatmem.host.settings import Settings
from chatmem.server.app import App
from chatmem.server.backend import Backend
from chatmem.server.calls import Calls
from chatmem.server.cli_routes import build_cli_routes


def unserved_client() -> TestClient:
    """As if on the private socket. The memory is never opened: no listing needs it."""
    app = App(Backend(Paths("unused", "unused")), lambda: None, Calls())

    async def on_the_socket(scope: Scope, receive: Receive, send: Send) -> None:
        await app({**scope, "server": None}, receive, send)

    return TestClient(on_the_socket)


def surface() -> set[str]:
    backend = Backend(Paths("unused", "unused"))
    with unserved_client() as client:
        tools, prompts = (_listed(client, kind) for kind in ("tools", "prompts"))
        document = client.get("/openapi.json").json()
    routes: list[Any] = build_cli_routes(backend, lambda: None).routes
    return {
        *(f"python chatmem.{name}" for name in chatmem.__all__ if hasattr(chatmem, name)),
        *_signatures(),
        *_routes(document),
        *(f"setting {each.name}" for each in fields(Settings)),
        # Private, but an older chatmem's CLI calls these on a newer daemon.
        *(f"route {method} {route.path}" for route in routes for method in route.methods),
        *_commands(typer.main.get_command(cli), "chatmem"),
        *(f"prompt {each['name']} {a['name']}" for each in prompts for a in each["arguments"]),
        *_tools(tools),
    }


def _listed(client: TestClient, kind: str) -> Any:
    request = {"jsonrpc": "2.0", "id": 1, "method": f"{kind}/list"}
    return client.post("/mcp", json=request).json()["result"][kind]


def _tools(tools: list[dict[str, Any]]) -> Iterator[str]:
    for tool in tools:
        yield from _fields(tool["inputSchema"], f"tool {tool['name']} in ", is_input=True)
        yield from _fields(tool["outputSchema"], f"tool {tool['name']} out ", is_input=False)


def _signatures() -> Iterator[str]:
    for name in ("Client", "AsyncClient"):
        for method, function in inspect.getmembers(getattr(chatmem, name), inspect.isfunction):
            if not method.startswith("_"):
                yield from (
                    f"python chatmem.{name}.{method} {p}"
                    for p in inspect.signature(function).parameters
                )
    yield from (f"python chatmem.record {p}" for p in inspect.signature(chatmem.record).parameters)


def _routes(document: Any) -> Iterator[str]:
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = f"route {method.upper()} {path}"
            yield route
            yield from (f"{route} {each['name']}" for each in operation.get("parameters", []))
    for name, schema in document["components"]["schemas"].items():
        yield from (f"schema {name}.{field}" for field in schema.get("properties", {}))


def _commands(command: Any, name: str) -> Iterator[str]:
    yield f"command {name}"
    for parameter in command.params:
        is_flag = parameter.param_type_name == "option"
        spellings = (
            [*parameter.opts, *parameter.secondary_opts] if is_flag else [f"<{parameter.name}>"]
        )
        for spelling in spellings:
            yield f"command {name} {spelling}"
            for choice in _choices(parameter.type_descriptor.annotation):
                yield f"command {name} {spelling} {choice}"
    for sub_name, sub_command in getattr(command, "commands", {}).items():
        yield from _commands(sub_command, f"{name} {sub_name}")


def _choices(annotation: object) -> tuple[str, ...]:
    return get_args(annotation) if get_origin(annotation) is Literal else ()


def _fields(schema: dict[str, Any], lead: str, is_input: bool) -> Iterator[str]:
    """An argument may become optional, and a result certain, but never the reverse."""
    for name, field in schema.get("items", schema).get("properties", {}).items():
        yield f"{lead}{name}: {field['type']}"
        if (name in schema.get("items", schema).get("required", [])) != is_input:
            yield f"{lead}{name} is {'optional' if is_input else 'always there'}"
        yield from (f"{lead}{name} = {value}" for value in field.get("enum", []))
        yield from _fields(field, f"{lead}{name}.", is_input)
