"""Conversation-level retrieval scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean


@dataclass(frozen=True)
class Answer:
    category: str
    # Conversation ids: those that hold the evidence, and those returned, best first.
    evidence: frozenset[str]
    ranked: Sequence[str]

    def recall(self, k: int) -> float:
        return len(self.evidence.intersection(self.ranked[:k])) / len(self.evidence)


METRICS: dict[str, Callable[[Answer], float]] = {
    "hit@1": lambda answer: answer.recall(1) > 0,
    "hit@5": lambda answer: answer.recall(5) > 0,
    "recall@10": lambda answer: answer.recall(10),
}


def percentages(answers: Sequence[Answer]) -> dict[str, float]:
    return {name: 100 * fmean(map(metric, answers)) for name, metric in METRICS.items()}


def table(answers: Sequence[Answer]) -> str:
    categories = sorted({answer.category for answer in answers})
    groups = [(name, [a for a in answers if a.category == name]) for name in categories]
    rows = [["category", "questions", *METRICS]]
    for name, group in [*groups, ("all", list(answers))]:
        rows.append([name, str(len(group)), *(f"{p:.1f}" for p in percentages(group).values())])
    width = max(len(row[0]) for row in rows)
    return "\n".join(
        name.ljust(width) + "".join(cell.rjust(11) for cell in cells) for name, *cells in rows
    )
