"""kill -9 while clients write."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event
from uuid import uuid4

import pytest

from tests.support.home import Home, wait_until
from tests.support.processes import daemon_of, is_alive, kill, postgres_of, tree
from tests.support.relay import Relay

VICTIMS = {
    "daemon": lambda home: [daemon_of(home)],
    "postmaster": lambda home: [postgres_of(home)],
    "postgres": lambda home: tree(postgres_of(home)),
    "both": lambda home: [daemon_of(home), *tree(postgres_of(home))],
}


@pytest.fixture(scope="module")
def home():
    with Home() as home:
        yield home


@pytest.mark.slow
@pytest.mark.parametrize("victims", VICTIMS)
def test_every_call_succeeds_and_is_stored_once(home, victims):
    enough = Event()
    acknowledged = [[] for _ in range(4)]

    def write(words):
        with Relay(home) as relay:
            relay.initialize()
            opened = {}
            while not enough.is_set():
                word = f"w{uuid4().hex}"
                recorded = relay.record(word, **opened)
                opened = {"conversation_id": recorded["conversation_id"]}
                words.append(word)
            assert relay.found(word) == [recorded["message_id"]]
            assert all(map(relay.found, words))
            return recorded["conversation_id"]

    def wait_for_more():
        goals = [(words, len(words) + 10) for words in acknowledged]
        wait_until(
            lambda: (
                all(len(words) > goal for words, goal in goals) or any(w.done() for w in writers)
            )
        )

    with ThreadPoolExecutor(len(acknowledged)) as pool:
        writers = [pool.submit(write, words) for words in acknowledged]
        try:
            wait_for_more()
            old_postgres = postgres_of(home)
            kill(*VICTIMS[victims](home))
            wait_for_more()
        finally:
            enough.set()
    stored = {chat["id"]: [m["content"] for m in chat["messages"]] for chat in home.exported()}
    assert [stored[writer.result()] for writer in writers] == acknowledged
    assert postgres_of(home) == old_postgres or not is_alive(old_postgres)
