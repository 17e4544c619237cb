import pytest

from chatmem.cli.daemon import roughly
from chatmem.erasing.records import ForgetRequest
from chatmem.host.settings import DEFAULT_MODEL
from chatmem.index.model import Model
from chatmem.index.model_files import ModelFiles
from chatmem.index.pace import Pace
from chatmem.records.errors import InvalidInput
from tests.support.chats import chat, search, snippets, wait_for_embeddings
from tests.support.home import wait_until

PUPPY, QUESTION = "My puppy keeps chewing the sofa.", "dog destroying furniture"
RULES = "Keep the orchard's gate shut. " * 25 + "\n\n"


@pytest.fixture
def embedded(monkeypatch):
    """Each text that a model is given."""
    texts, embed = [], Model.embed
    monkeypatch.setattr(Model, "embed", lambda self, text: texts.append(text) or embed(self, text))
    return texts


def column(database, query):
    return [row[0] for row in database.read(lambda db: db.execute(query).fetchall())]


def test_equal_passages_are_embedded_once_even_after_a_restart(embedded, database, new_memory):
    first = new_memory(database)
    first.history.import_chats([chat(PUPPY, PUPPY), chat(RULES + "a " * 200, RULES + "b " * 200)])
    wait_for_embeddings(first)
    first.close()
    second = new_memory(database)
    second.history.import_chats([chat(PUPPY, RULES + "c " * 200)])
    wait_for_embeddings(second)

    assert (embedded.count(PUPPY), embedded.count(RULES)) == (1, 1)
    uses = "SELECT count(*) FROM embeddings GROUP BY embedding::text ORDER BY 1"
    assert column(database, uses) == [1, 1, 1, 3, 3]


def test_a_forgotten_passage_leaves_no_hash_and_its_equal_keeps_its_vector(memory, database):
    gone, kept = chat(PUPPY, "The invoice is overdue."), chat(PUPPY)
    memory.history.import_chats([gone, kept])
    wait_for_embeddings(memory)
    memory.erasing.forget(ForgetRequest(conversation_ids=[gone.conversation.id]))

    assert len(column(database, "SELECT digest FROM embeddings")) == 1
    assert snippets(memory, QUESTION) == [PUPPY]
    database.write(lambda db: db.execute("ANALYZE embeddings"))
    sampled = "SELECT attname::text FROM pg_stats WHERE tablename = 'embeddings'"
    assert "digest" not in column(database, sampled)


def test_with_embedding_off_search_uses_words_and_later_catches_up(new_memory, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(ModelFiles, "__init__", None)
        memory = new_memory(embedding=False)
        memory.history.import_chats([chat(PUPPY), chat("The invoice is overdue.")])
        result = search(memory, "sofa")
        assert ([hit.snippet for hit in result.hits], result.notice) == ([PUPPY], None)
        assert "turned off" in search(memory, "sofa", mode="semantic").notice
        assert (memory.indexing.model_state, memory.indexing.model_problem) == ("off", None)
        assert memory.indexing.seconds_to_embed(2) is None
        with pytest.raises(InvalidInput, match="embedding = true"):
            memory.indexing.rebuild(None, embed_afresh=True)
        wait_until(lambda: not memory.indexing.busy)

    memory.indexing.rebuild(DEFAULT_MODEL, embed_afresh=False)
    wait_for_embeddings(memory)
    assert snippets(memory, QUESTION)[0] == PUPPY

    memory.indexing.rebuild(None, embed_afresh=False)
    assert snippets(memory, QUESTION) == []


def test_a_backlog_is_timed_once_a_round_has_been_embedded(memory):
    memory.history.import_chats([chat(PUPPY)])
    wait_for_embeddings(memory)
    assert memory.indexing.seconds_to_embed(0) == 0
    memory._embedder.worker.stop(timeout=30)
    memory.history.import_chats([chat("The invoice is overdue.")])
    assert memory.indexing.seconds_to_embed(1) >= 1


def test_long_messages_are_expected_to_take_longer_than_the_short_ones_so_far():
    pace = Pace()
    assert pace.seconds_for(100, [40]) is None
    pace.note([40] * 10, seconds=1)
    assert pace.seconds_for(100, [40]) == pytest.approx(10)
    assert pace.seconds_for(100, [940]) == pytest.approx(100)
    assert [roughly(seconds) for seconds in (59, 70, 3600, 30_000)] == [
        "under a minute",
        "about 1 minute",
        "about 60 minutes",
        "about 8 hours",
    ]
