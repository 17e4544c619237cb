from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatmem.history.records import RecordRequest
from tests.support.chats import START, chat, search, snippets, wait_for_embeddings

FILLER = "We went over the plan for the quarter and agreed to meet on the usual day. "
TOPICS = {
    "dog": "My puppy keeps chewing the sofa cushions.",
    "bread": "Let the sourdough proof overnight in the fridge.",
    "tax": "The invoice is overdue and the client has not paid.",
    "code": "The crash is in parseRetryHeader, called from src/net/retry_policy.py.",
    "near": "We parse the header and then retry, following the net policy in src.",
    "error": "It printed ECONNRESET: connection reset by peer after a minute.",
    "spanish": "La configuración del servidor cambió ayer.",
    "chinese": "我们昨天修复了数据库连接超时的问题。",
}


@pytest.fixture
def topics(memory):
    memory.history.import_chats([chat(text, title=name) for name, text in TOPICS.items()])
    wait_for_embeddings(memory)
    return memory


def titles(memory, query, **arguments):
    return [hit.title for hit in search(memory, query, **arguments).hits]


def test_the_right_chat_comes_first(topics):
    questions = {
        "dog destroying furniture": "dog",
        "customer owes us money": "tax",
        "parseRetryHeader": "code",
        "where is retry_policy.py used?": "code",
        "net/retry_policy.py": "code",
        "connection reset by peer": "error",
        "configuracion": "spanish",
        "连接超时": "chinese",
        "库": "chinese",
    }
    assert {question: titles(topics, question)[0] for question in questions} == questions


def test_modes(topics):
    assert titles(topics, "pet destroying furniture", mode="keyword") == []
    assert titles(topics, "dog destroying furniture", mode="semantic")[0] == "dog"
    assert titles(topics, "cushion", mode="keyword") == ["dog"]
    assert search(topics, "cushion").notice is None


def test_any_query_is_only_text_and_keeps_to_its_budget(topics):
    topics.history.import_chats([chat("puppy " + "🐕é" * 900 + FILLER * 30) for _ in range(3)])

    @given(st.text(st.characters(codec="utf-8")), st.integers(1, 400))
    def check(noise, budget):
        found = snippets(topics, f"puppy {noise}", token_budget=budget)
        assert found
        assert sum(-(-len(snippet.encode()) // 4) for snippet in found) <= budget

    check()


def test_the_snippet_is_the_matching_passage(memory):
    memory.history.import_chats(
        [chat(FILLER * 300 + "The vault code is zebra_77. " + FILLER * 300)]
    )
    for budget in (15, 4000):
        [snippet] = snippets(memory, "zebra_77", token_budget=budget)
        assert "zebra_77" in snippet
        assert len(snippet) <= 1010


def test_one_busy_chat_does_not_hide_the_others(memory):
    quiet = [chat(f"{FILLER} otter {number}") for number in range(5)]
    memory.history.import_chats([chat(*[("tool", "otter otter")] * 1500), *quiet])
    hits = search(memory, "otter", mode="keyword").hits
    assert len(hits) == len({hit.conversation_id for hit in hits}) == 6
    assert len(search(memory, "otter", mode="keyword", per_conversation=3).hits) == 8


@pytest.mark.parametrize("mode", ["hybrid", "keyword", "semantic"])
def test_every_filter(memory, mode):
    old = chat("heron nest", title="old", model="a", client_id="x", project="/code/pond")
    new = chat(
        ("assistant", "heron nest"),
        title="new",
        model="b",
        client_id="y",
        project="/code/my_pond",
        start=START + timedelta(days=1),
    )
    memory.history.import_chats([old, new])
    wait_for_embeddings(memory)
    cases = [
        ({}, ["new", "old"]),
        ({"model": "a"}, ["old"]),
        ({"client_id": "y"}, ["new"]),
        ({"project": "pond"}, ["old"]),
        ({"project": "/code/my_pond/"}, ["new"]),
        ({"project": "%"}, []),
        ({"role": "Human"}, ["old"]),
        ({"since": "2026-03-05"}, ["new"]),
        ({"until": "2026-03-04"}, ["old"]),
        ({"since": "2026-03-04T09:00:00Z", "until": "2026-03-04T10:00:00+01:00"}, ["old"]),
        ({"conversation_ids": [str(new.conversation.id)]}, ["new"]),
        ({"model": "a", "client_id": "y"}, []),
    ]
    for filters, expected in cases:
        assert titles(memory, "heron nest", mode=mode, **filters) == expected, filters


def test_a_filtered_search_finds_words_that_lie_in_neighbouring_messages(memory, monkeypatch):
    # As in a large history: both words are common, and the filter leaves too much to score whole.
    monkeypatch.setattr("chatmem.search.candidates._WHOLE_LIST", 10)
    monkeypatch.setattr("chatmem.search.candidates._SMALL_PART", 10)
    others = [chat(f"{word} {word}", project="/code/pond") for word in ("heron", "sluice") * 100]
    both = chat(f"{FILLER} heron", ("assistant", f"{FILLER} sluice"), project="/code/pond")
    memory.history.import_chats([*others, both])
    [hit, *_] = search(memory, "heron sluice", mode="keyword", project="pond").hits
    assert hit.conversation_id == both.conversation.id


def test_a_loud_chat_in_a_large_filtered_part_leaves_room_for_the_others(memory):
    quiet = [chat(("tool", f"otter {number}"), project="/code/pond") for number in range(5)]
    loud = chat(*[("tool", "otter holt")] * 2100, project="/code/pond")
    memory.history.import_chats([loud, *quiet])
    hits = search(memory, "otter holt", mode="keyword", project="pond", top_k=20).hits
    assert len({hit.conversation_id for hit in hits}) == 6


def test_a_role_among_many_other_messages_loses_no_words(memory, monkeypatch):
    for name, size in {"_WHOLE_LIST": 5, "_SMALL_PART": 5, "_LARGE_PART": 30}.items():
        monkeypatch.setattr(f"chatmem.search.candidates.{name}", size)
    asked = [chat(f"heron {number}") for number in range(10)]
    memory.history.import_chats([*asked, chat(*[("tool", "heron sluice")] * 100)])
    hits = search(memory, "heron sluice", mode="keyword", role="user", top_k=20).hits
    assert len(hits) == len(asked)


def test_tool_output_is_found_by_words_ranked_lower_and_not_embedded(memory):
    text = "the walrus build failed"
    memory.history.import_chats([chat(("tool", text), title="tool"), chat(text, title="said")])
    wait_for_embeddings(memory)
    assert titles(memory, "walrus") == ["said", "tool"]
    assert titles(memory, text, mode="semantic") == ["said"]


def test_concurrent_writes_are_each_findable_when_they_return(memory):
    def write_and_find(number):
        opening = {"role": "user", "model": "m", "provider": "p", "client_id": "c"}
        recorded = memory.history.record(RecordRequest(content=f"marker{number}x", **opening))
        return search(memory, f"marker{number}x").hits[0].message_id == recorded.message_id

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(write_and_find, range(48)))


def test_indexes_are_rebuilt_from_postgres_alone(topics, new_memory, database):
    question = "dog destroying furniture in src"
    assert search(new_memory(database), question) == search(topics, question)


def test_what_was_just_said_is_found_in_the_middle_of_an_import(memory):
    memory.history.import_chats([chat(*(f"{FILLER}{number}" for number in range(900)))], last=False)
    note = {"role": "assistant", "model": "m", "provider": "p", "client_id": "c"}
    memory.history.record(RecordRequest.parse({"content": "The quokka build is green.", **note}))
    assert snippets(memory, "quokka", mode="keyword") == ["The quokka build is green."]


def test_a_name_or_phrase_that_is_not_there_is_doubted_though_its_words_are(topics):
    for absent in ("header_retry_parse", '"sofa chewing"'):
        assert "may not hold" in search(topics, absent).notice
    assert search(topics, '"chewing the sofa"').notice is None
