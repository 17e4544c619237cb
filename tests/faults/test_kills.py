"""Random kill -9s during writes, imports and migrations. CONTRIBUTING.md has the long run."""

import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random
from threading import Event
from uuid import uuid4

import psutil
import psycopg
import pytest

from chatmem.host.paths import Paths
from chatmem.host.postgres import EmbeddedPostgres
from chatmem.store.migrate import NEWEST
from tests.support import CACHE
from tests.support.formats import TO_FORMAT_3
from tests.support.home import CHATMEM, wait_until
from tests.support.processes import daemon_of, kill, postgres_of, tree
from tests.support.relay import Relay

pytestmark = pytest.mark.slow

VICTIMS = [
    lambda home: [daemon_of(home)],
    lambda home: [postgres_of(home)],
    lambda home: tree(postgres_of(home)),
    lambda home: [daemon_of(home), *tree(postgres_of(home))],
]


@pytest.fixture
def random(request):
    return Random(request.config.getoption("--fault-seed"))


@pytest.fixture
def kills(request, home):
    home.configure(f"embedding_model = '{home.root}'")
    home.run("list")
    return request.config.getoption("--kills")


def strike(home, random):
    """Whether there was anything to kill."""
    with suppress(psutil.Error, OSError, ValueError, IndexError):
        kill(*random.choice(VICTIMS)(home))
        return True
    return False


def stored(home):
    return {chat["id"]: [m["content"] for m in chat["messages"]] for chat in home.exported()}


def assert_sound(home):
    found = {each["name"]: each for each in home.json("doctor", "--deep", expect=None)["checks"]}
    assert (found["stored"]["status"], found["indexes"]["status"]) == ("ok", "ok"), found


def test_no_acknowledged_write_or_import_is_lost_or_doubled(home, random, kills):
    enough, expected, steps = Event(), {}, []

    def record():
        with Relay(home) as relay:
            opened = {}
            while not enough.is_set():
                opened = {
                    "conversation_id": relay.record(text := uuid4().hex, **opened)[
                        "conversation_id"
                    ]
                }
                expected.setdefault(opened["conversation_id"], []).append(text)
                steps.append("record")

    def import_files():
        while not enough.is_set():
            chats = {str(uuid4()): [uuid4().hex for _ in range(500)] for _ in range(5)}
            lines = [
                {"chatmem": 1, "id": i, "messages": [{"role": "user", "content": t} for t in texts]}
                for i, texts in chats.items()
            ]
            (file := home.root / "archive.jsonl").write_text("\n".join(map(json.dumps, lines)))
            # A command gives up once its daemon has died five times under one request.
            while (done := home.run("import", file, expect=None)).returncode:
                assert "keeps failing" in done.stderr, done.stderr
            expected.update(chats)
            steps.append("import")

    with ThreadPoolExecutor(3) as pool:
        workers = [pool.submit(work) for work in (record, record, import_files)]
        try:
            for _ in range(kills - kills // 4):
                goal = len(steps) + 3
                wait_until(lambda n=goal: len(steps) > n or any(each.done() for each in workers))
                if any(each.done() for each in workers):
                    break
                time.sleep(random.uniform(0, 1.5))
                wait_until(lambda: strike(home, random))
        finally:
            enough.set()
    for worker in workers:
        worker.result()
    assert stored(home) == expected
    assert "import" in steps
    assert_sound(home)


def test_a_migration_that_is_killed_is_whole_or_not_begun(home, random, kills):
    turns = [json.dumps({"role": "user", "content": uuid4().hex * 10}) for _ in range(20_000)]
    home.run("import", "--stdin", input="\n".join(turns))
    expected, paths = stored(home), Paths(str(home.data), str(CACHE))
    for _ in range(kills // 4):
        home.run("stop")
        server = EmbeddedPostgres(paths, lambda *_: None)
        with psycopg.connect(**server.ensure_running(), dbname="postgres") as connection:
            assert connection.execute("SELECT max(number) FROM migrations").fetchone() == (NEWEST,)
            connection.execute(TO_FORMAT_3)
        server.stop()
        earlier = set(home.data.glob("backups/*"))
        with subprocess.Popen([CHATMEM, "list"], env=home.env, stdout=subprocess.DEVNULL) as client:
            # The backup is the migration's first step, inside its transaction.
            wait_until(lambda before=earlier: set(home.data.glob("backups/*")) - before)
            time.sleep(random.uniform(0, 0.2))
            assert strike(home, random)
        assert client.returncode == 0
    assert stored(home) == expected
    assert len(list(home.data.glob("backups/*"))) <= 2
    assert_sound(home)
