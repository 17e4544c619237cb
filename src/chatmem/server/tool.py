"""What an MCP tool is made of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from chatmem.memory.memory import Memory
from chatmem.records.requests import Request
from chatmem.records.results import Result
from chatmem.telemetry.window import Operation


@dataclass(frozen=True)
class Caller:
    """What the relay knows of a call, beyond its arguments."""

    retry_key: str | None
    directory: str | None


@dataclass(frozen=True)
class Tool:
    name: str
    title: str
    description: str
    request: type[Request]
    result: type[Result]
    run: Callable[[Memory, Any, Caller], Result]
    render: Callable[[Any, Any], str]
    read_only: bool = True
    # What telemetry counts it as.
    operation: Operation | None = None
    leaves_machine: bool = False
