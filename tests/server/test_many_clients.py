from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from tests.support.relay import Relay

CLIENTS, MESSAGES = 16, 200


@pytest.mark.slow
def test_clients_that_start_together_on_an_empty_home_store_everything_once(home):
    together = Barrier(CLIENTS)

    def chat(client):
        texts = [f"client {client} message {number}" for number in range(MESSAGES)]
        together.wait()
        with Relay(home) as relay:
            relay.initialize()
            conversation = relay.record(texts[0])["conversation_id"]
            for text in texts[1:]:
                relay.record(text, conversation_id=conversation)
        return conversation, texts

    with ThreadPoolExecutor(CLIENTS) as pool:
        written = dict(pool.map(chat, range(CLIENTS)))
    stored = {chat["id"]: [m["content"] for m in chat["messages"]] for chat in home.exported()}
    assert stored == written
    assert (home.data / "run/daemon.log").read_text().count(": ready") == 1
