"""The arguments of the operations that make notes."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema

from chatmem.records import limits
from chatmem.records.notes import Category, Importance
from chatmem.records.requests import MOST_TOKENS, Id, Label, Request, clamped, not_blank

USUAL_CHUNK = 40
USUAL_COVERAGE = 0.95


def _lowered(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


class AboutConversation(Request):
    conversation_id: Id = Field(description="The conversation.")


class PromptRequest(AboutConversation):
    cursor: Label | None = Field(None, description="next_cursor of the previous reply.")
    token_budget: Annotated[int, clamped(0, MOST_TOKENS)] | None = Field(
        None, description="Ceiling for the quoted text."
    )


class ExtractionRequest(PromptRequest):
    chunk_size: Annotated[int, clamped(USUAL_CHUNK, 200)] = Field(
        USUAL_CHUNK, description="Messages: default 40, max 200."
    )


class GivenFact(Request):
    message_id: Id
    category: Annotated[Category, BeforeValidator(_lowered)]
    text: Annotated[str, Field(max_length=limits.FACT_CHARACTERS), AfterValidator(not_blank)]
    importance: Annotated[Importance, BeforeValidator(_lowered)] = "normal"


class FactsRequest(AboutConversation):
    facts: list[GivenFact] = Field(
        min_length=1, max_length=limits.FACTS_AT_ONCE, description="At least one for each message."
    )


class PublishRequest(AboutConversation):
    # Checked later, so that all of its problems are listed together.
    summary: Annotated[object, WithJsonSchema({"type": "object"})] = Field(
        description="As get_synthesis_prompt describes it."
    )
    force: bool = Field(False, description="Write even if nothing has changed.")
    min_coverage: Annotated[
        float, Field(le=1), AfterValidator(lambda share: share if share > 0 else USUAL_COVERAGE)
    ] = Field(USUAL_COVERAGE, description="Default 0.95. Lower it only if the user asks.")


class PagesRequest(Request):
    limit: Annotated[int, clamped(50, 500)] = Field(50, description="Default 50, max 500.")
