from uuid import uuid4

import pytest

from chatmem.notes.samples import sample_summary
from chatmem.notes.summary_rules import problems_with, read_summary
from chatmem.records.errors import InvalidInput
from tests.support.notes import study

MESSAGE = uuid4()
CITED = {"cited_from": [str(MESSAGE)]}
CONCEPT = study([MESSAGE])["concepts"][0]
DIAGRAM = {"type": "TimeLine", "mermaid": "timeline\nA : b"}


def paths(**changes):
    summary, misread = read_summary(study([MESSAGE], **changes), str)
    return [problem.partition(":")[0] for problem in misread + problems_with(summary, {MESSAGE})]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"title": "é" * 200, "status": None}, []),
        ({"title": "é" * 201}, ["title"]),
        ({"tldr": ["x"] * 9}, ["tldr"]),
        ({"session_type": "essay"}, ["session_type"]),
        ({"session_type": "mixed", "status": "fine"}, ["status"]),
        ({"session_type": "debug"}, ["attempts", "root_cause.text", "diagrams"]),
        ({"concepts": []}, ["concepts"]),
        ({"concepts": [CONCEPT] * 3}, ["diagrams"]),
        ({"concepts": [CONCEPT | {"heading": "The TLS Handshake"}]}, ["diagrams"]),
        ({"concepts": [CONCEPT] * 3, "diagrams": [DIAGRAM]}, []),
        ({"concepts": [CONCEPT | {"cited_from": []}]}, ["concepts[0].cited_from"]),
        ({"concepts": [CONCEPT | {"cited_from": [MESSAGE.hex]}]}, ["concepts[0].cited_from"]),
        (
            {"concepts": [CONCEPT | {"bodyy": "x", "definition": ""}]},
            ["concepts[0].bodyy", "concepts[0].definition"],
        ),
        ({"attempts": [{"number": -1, "description": "x", **CITED}]}, ["attempts[0].number"]),
        ({"diagrams": [DIAGRAM | {"cited_from": [str(uuid4())]}]}, ["diagrams[0].cited_from"]),
        ({"code_blocks": [{"content": "x", "cited_from": ["7"]}]}, ["code_blocks[0].cited_from"]),
        ({"diagrams": [{"mermaid": "A --> B"}]}, ["diagrams[0].mermaid"]),
        (
            {"insights": ["x"], "prevention": [3]},
            ["insights[0]", "prevention[0]", "insights[0].text", "insights[0].cited_from"],
        ),
    ],
)
def test_problems_are_listed_by_path(changes, expected):
    assert paths(**changes) == expected


@pytest.mark.parametrize("kind", ["study", "debug"])
def test_the_samples_pass_also_as_a_string_of_json(kind):
    class Everything:
        def __contains__(self, _):
            return True

    summary, misread = read_summary(sample_summary(kind).model_dump_json(), str)
    assert (summary, misread + problems_with(summary, Everything())) == (sample_summary(kind), [])


@pytest.mark.parametrize(
    ("given", "cause"), [([1], "an object"), ({"title": "x" * 2**20}, "limit")]
)
def test_what_is_no_summary_at_all(given, cause):
    with pytest.raises(InvalidInput, match=cause):
        read_summary(given, str)
