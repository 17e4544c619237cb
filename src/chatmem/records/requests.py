"""What the arguments of all operations are built from: the base class, types and filters."""

import re
from collections.abc import Sequence
from datetime import datetime, time, timedelta
from typing import Annotated, Any, Literal, Self
from uuid import UUID

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from chatmem.records import limits
from chatmem.records.errors import InvalidInput
from chatmem.records.ids import as_uuid
from chatmem.records.roles import standard_role
from chatmem.records.text import storable
from chatmem.records.times import parse_time


def _id(value: object) -> object:
    if isinstance(value, UUID):
        return value
    if parsed := as_uuid(value):
        return parsed
    raise ValueError("must be a whole id (a UUID), as given by search or list results")


def _start_of(value: object) -> object:
    return value if isinstance(value, datetime) else parse_time(value)


def _end_of(value: object) -> object:
    """A plain date includes the whole of that day."""
    if isinstance(value, datetime):
        return value
    moment = parse_time(value)
    if isinstance(value, str) and moment.time() == time() and not re.search(r":|\dT|\d{9}", value):
        return moment + (timedelta(days=1) - timedelta(microseconds=1))
    return moment


def _role(value: object) -> object:
    return standard_role(value) if isinstance(value, str) else value


def _commit(value: str) -> str:
    digits = value.strip().lower()
    if not re.fullmatch(r"[0-9a-f]{7,40}", digits):
        raise ValueError("must be 7 to 40 hexadecimal digits of a commit's hash")
    return digits


def not_blank(value: str) -> str:
    if not value.strip():
        raise ValueError("must not be empty")
    return value


def clamped(default: int, most: int) -> AfterValidator:
    return AfterValidator(lambda number: default if number <= 0 else min(number, most))


Id = Annotated[UUID, BeforeValidator(_id)]
Label = Annotated[str, Field(max_length=limits.LABEL_CHARACTERS), AfterValidator(storable)]
Commit = Annotated[str, AfterValidator(_commit)]
Since = Annotated[datetime, BeforeValidator(_start_of)]
Until = Annotated[datetime, BeforeValidator(_end_of)]
Role = Annotated[Literal["user", "assistant", "system", "tool"], BeforeValidator(_role)]


class Request(BaseModel):
    # A misspelt filter must not silently widen a search. For `defer_build`, see Result.
    model_config = ConfigDict(extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_unset(cls, given: Any) -> Any:
        """Models fill the optional arguments that they have no use for with null or ""."""
        if not isinstance(given, dict):
            return given
        required = {name for name, field in cls.model_fields.items() if field.is_required()}
        return {
            name: value
            for name, value in given.items()
            if name in required or value not in (None, "", [])
        }

    @classmethod
    def parse(cls, arguments: object) -> Self:
        try:
            return cls.model_validate(arguments)
        except ValidationError as error:
            raise InvalidInput(explain_problems(error.errors(), list(cls.model_fields))) from None


def explain_problems(problems: Sequence[Any], arguments: Sequence[str] = ()) -> str:
    return "; ".join(_explain(problem, arguments) for problem in problems[:10]) + "."


def _explain(problem: Any, arguments: Sequence[str]) -> str:
    name = re.sub(r"\.(\d+)", r"[\1]", ".".join(map(str, problem["loc"])))[:60]
    if problem["type"] == "missing":
        return f"`{name}` is required" if name else "a body of JSON is required"
    if problem["type"] == "extra_forbidden" and (problem["loc"][1:] or not arguments):
        return f"`{name}` is not a field: leave it out"
    if problem["type"] == "extra_forbidden":
        return f"`{name}` is not an argument: use {', '.join(arguments)}"
    reason = problem["msg"].removeprefix("Value error, ")
    return f"`{name}`: {reason}" if name else str(reason)


# A filter is a field here, a condition in store/reading.sql and a flag in cli/filters.py.
class Filters(Request):
    project: Label | None = Field(
        None,
        description='A path, a folder above it, or its last part. Over MCP, "." is this one.',
    )
    client_id: Label | None = Field(None, description="Exact client, such as claude-code.")
    file: Annotated[Label, AfterValidator(not_blank)] | None = Field(
        None, description="Only chats that changed it: a whole path, or its end."
    )
    commit: Commit | None = Field(None, description="Only the chat that made it: 7-40 digits.")
    since: Since | None = Field(None, description="Earliest time: RFC 3339, or a date (UTC).")
    until: Until | None = Field(None, description="Latest time, inclusive.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError("`since` is later than `until`: swap them")
        return self


class Selection(Filters):
    model: Label | None = Field(None, description="Exact model name.")
    conversation_ids: list[Id] | None = Field(None, description="Only these conversations.")

    def filters_given(self) -> set[str]:
        return {name for name in Selection.model_fields if getattr(self, name) is not None}
