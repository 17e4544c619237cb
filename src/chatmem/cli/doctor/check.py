"""One line of the doctor's screen."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["ok", "warning", "failed"]


@dataclass(frozen=True)
class Check:
    name: str
    detail: str
    status: Status = "ok"
    cure: str | None = None


def failed(name: str, problem: object) -> Check:
    """From one of our errors, whose first sentence is the cause and the rest the cure."""
    cause, _, cure = str(problem).partition(". ")
    return Check(name, cause, "failed", cure or "Mend this, then run `chatmem restart`.")
