import gzip
import json

import pytest

from benchmarks import PROGRAM
from benchmarks.dataset import archive_id, load, write_archive
from benchmarks.quality import evaluate
from benchmarks.scoring import Answer, percentages, table
from scripts.throwaway import throwaway_home
from tests.support import CACHE

WHEN = "2023-05-08T13:56:00Z"


@pytest.fixture
def history(tmp_path):
    def conversation(name, speaker, content):
        message = {"id": f"{name}:1", "role": "user", "speaker": speaker, "content": content}
        return {"id": name, "messages": [message | {"created_at": WHEN}]}

    conversations = [
        conversation("S1", "Baker", "The rye loaf needs an hour."),
        conversation("S2", "user", "The ferry leaves at noon."),
    ]
    questions = [
        {"question": "When does the ferry leave?", "category": "time", "evidence": ["S2:1"]},
        {"question": "Who won?", "category": "unanswerable", "evidence": []},
    ]
    histories = [{"id": "H", "conversations": conversations, "questions": questions}]
    path = tmp_path / "tiny.json.gz"
    path.write_bytes(gzip.compress(json.dumps({"name": "Tiny", "histories": histories}).encode()))
    return load(path).histories[0]


def test_the_archive_names_a_speaker_who_is_more_than_a_role(history, tmp_path):
    write_archive([history], archive := tmp_path / "archive.jsonl")

    lines = map(json.loads, archive.read_text().splitlines())
    assert [(m["content"], m["created_at"]) for line in lines for m in line["messages"]] == [
        ("Baker: The rye loaf needs an hour.", WHEN),
        ("The ferry leaves at noon.", WHEN),
    ]


def test_scores_count_conversations_up_to_each_rank():
    ranked = list("abcdefghijk")
    answers = [
        Answer("near", frozenset("a"), ranked),
        Answer("near", frozenset("ek"), ranked),
        Answer("far", frozenset("fj"), ranked),
        Answer("far", frozenset("a"), []),
    ]

    assert percentages(answers) == {"hit@1": 25, "hit@5": 50, "recall@10": 62.5}
    assert [row.split() for row in table(answers).splitlines()[1:]] == [
        ["far", "2", "0.0", "0.0", "50.0"],
        ["near", "2", "50.0", "100.0", "75.0"],
        ["all", "4", "25.0", "50.0", "62.5"],
    ]


def test_questions_with_evidence_are_asked_of_the_real_server(history):
    with throwaway_home(PROGRAM, CACHE) as chatmem:
        [answer] = evaluate(chatmem, history)

    assert answer.evidence == {answer.ranked[0]} == {archive_id("S2")}
