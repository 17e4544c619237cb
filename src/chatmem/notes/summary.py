"""The notes that a client's model writes. summary_rules.py says what is required."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

SESSION_TYPES = ("study", "debug", "mixed")
STATUSES = ("resolved", "partial", "unresolved")


class Part(BaseModel):
    # A misspelt field would vanish from the page.
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if value is not None}


class Cited(Part):
    cited_from: list[str] = []


class Concept(Cited):
    heading: str = ""
    definition: str = ""
    body: str = ""
    example: str = ""
    why_it_matters: str = ""


class Attempt(Cited):
    number: int = 0
    description: str = ""
    command: str = ""
    expected: str = ""
    actual: str = ""
    learning: str = ""


class Statement(Cited):
    text: str = ""


class Resolution(Cited):
    steps: list[str] = []
    command: str = ""
    language: str = ""
    verify: str = ""


class Diagram(Cited):
    type: str = ""
    title: str = ""
    mermaid: str = ""

    @property
    def is_timeline(self) -> bool:
        return self.type.strip().lower() == "timeline"


class CodeBlock(Cited):
    language: str = ""
    content: str = ""
    purpose: str = ""


class Reference(Part):
    url: str = ""
    anchor: str = ""
    purpose: str = ""


class Summary(Part):
    title: str = ""
    session_type: str = ""
    status: str = ""
    tldr: list[str] = []
    prerequisites: list[str] = []
    concepts: list[Concept] = []
    attempts: list[Attempt] = []
    root_cause: Statement = Statement()
    resolution: Resolution = Resolution()
    insights: list[Statement] = []
    diagrams: list[Diagram] = []
    code_blocks: list[CodeBlock] = []
    prevention: list[str] = []
    further_study: list[str] = []
    references: list[Reference] = []
    open_questions: list[str] = []
