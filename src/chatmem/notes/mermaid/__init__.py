"""Catching the mistakes that models often make in Mermaid.

This is no parser. It names only what Mermaid is known to reject, and lets the rest pass.
"""

import re

from chatmem.notes.mermaid import flowchart, others

_LONGEST = 50_000  # Mermaid's own default limit.
_MOST_NAMED = 5
_PREAMBLE = re.compile(r"\A\s*---\n.*?\n---\n|%%\{.{0,2000}?\}%%", re.DOTALL)
_CHECKS = {
    "flowchart": flowchart.mistakes,
    "graph": flowchart.mistakes,
    "sequenceDiagram": others.in_sequence,
    "erDiagram": others.in_relations,
    "mindmap": others.in_mindmap,
    "pie": others.in_pie,
    "timeline": others.in_timeline,
}
_UNCHECKED = re.compile(
    r"stateDiagram(-v2)?|classDiagram(-v2)?|flowchart-elk|gantt|journey|gitGraph|quadrantChart"
    r"|requirementDiagram|C4\w+|kanban|architecture|block|packet|sankey|treemap|xychart|\w+-beta"
)


def mistakes(source: str) -> list[str]:
    if len(source) > _LONGEST:
        return [f"it is over Mermaid's limit of {_LONGEST:,} characters. Split the diagram."]
    if source.lstrip().startswith(("```", "~~~")) or source.rstrip().endswith("```"):
        return ["remove the ``` fence, and give the diagram alone."]
    body = _PREAMBLE.sub(lambda found: "\n" * found[0].count("\n"), source.replace("\r\n", "\n"))
    lines = [
        (number, line.rstrip())
        for number, line in enumerate(body.split("\n"), 1)
        if line.strip() and not line.lstrip().startswith("%%")
    ]
    kind = re.split(r"[\s;:]", lines[0][1].strip())[0] if lines else ""
    if kind in _CHECKS:
        found = dict.fromkeys(_CHECKS[kind](lines))
        return [f"line {number}: {mistake}" for number, mistake in found][:_MOST_NAMED]
    if _UNCHECKED.fullmatch(kind):
        return []
    return ["its first line must name the kind, such as `flowchart TD` or `sequenceDiagram`."]
