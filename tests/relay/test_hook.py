import json
import os
import subprocess

import pytest

from chatmem.host.locks import FileLock
from tests.support.home import CHATMEM, wait_until
from tests.support.processes import daemon_of, kill, tree

ORCHARD = "/home/sam/orchard"
PAYLOAD = {"session_id": "s", "cwd": ORCHARD, "hook_event_name": "SessionStart"}

pytestmark = pytest.mark.slow


def hook(home, payload, *, close_input=True, event="session-start"):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([CHATMEM, "hook", event], env=home.env, bufsize=0, **pipes) as process:
        process.stdin.write(payload if isinstance(payload, bytes) else json.dumps(payload).encode())
        if close_input:
            process.stdin.close()
        assert process.wait(timeout=30) == 0
        assert process.stderr.read() == b""
        return json.loads(process.stdout.read())


def test_each_client_gets_the_digest_in_its_own_shape(home):
    messages = [{"role": "user", "content": "When do pears ripen?"}]
    archive = json.dumps({"chatmem": 1, "project": ORCHARD, "messages": messages})
    home.run("import", "--stdin", input=archive)

    reply = wait_until(lambda: hook(home, PAYLOAD, close_input=False))["hookSpecificOutput"]
    assert reply["hookEventName"] == "SessionStart"
    assert '"When do pears ripen?"' in reply["additionalContext"]

    cursor = {"conversation_id": "c", "cursor_version": "2", "workspace_roots": [ORCHARD]}
    from_cursor = wait_until(lambda: hook(home, json.dumps(cursor).encode("utf-8-sig")))
    assert from_cursor == {"additional_context": reply["additionalContext"]}
    assert hook(home, PAYLOAD | {"cwd": "/home/sam/elsewhere"}) == {}
    assert hook(home, PAYLOAD | {"source": "compact"})["hookSpecificOutput"] == reply


def test_the_first_session_after_a_reboot_gets_its_digest(home):
    messages = [{"role": "user", "content": "When do pears ripen?"}]
    archive = json.dumps({"chatmem": 1, "project": ORCHARD, "messages": messages})
    home.run("import", "--stdin", input=archive)
    kill(*tree(daemon_of(home)))
    # After a reboot, the ids in the files that were left belong to other processes.
    pid_file = home.data / "postgres/data/postmaster.pid"
    _, rest = pid_file.read_text().split("\n", 1)
    pid_file.write_text(f"{os.getpid()}\n{rest}")
    (home.data / "run/daemon.lock").write_text(f"{os.getpid()}\n")
    os.utime(home.data / "run/daemon.lock", (0, 0))

    assert "When do pears ripen?" in hook(home, PAYLOAD)["hookSpecificOutput"]["additionalContext"]
    assert "not properly shut down" in (home.data / "run/postgres.log").read_text()


def test_after_a_compaction_a_session_gets_its_own_past_even_outside_a_project(home):
    messages = [{"role": "user", "content": "Never prune in spring"}]
    archive = json.dumps({"chatmem": 1, "source_id": "s", "messages": messages})
    home.run("import", "--stdin", input=archive)
    payload = PAYLOAD | {"cwd": "/", "source": "compact", "transcript_path": "/no\x00where"}
    reply = wait_until(lambda: hook(home, payload))["hookSpecificOutput"]
    assert "> Never prune in spring" in reply["additionalContext"]


@pytest.mark.parametrize(
    "payload", [b"", b"\xff{", b"[]", b"[" * 5000, {"cwd": 7}, {"cwd": "/"}], ids=range(6)
)
def test_input_that_names_no_project_gives_nothing(home, payload):
    assert hook(home, payload) == {}
    assert not home.data.exists()


def test_input_that_never_ends_gives_nothing(home):
    assert hook(home, b'{"cwd":', close_input=False) == {}


def test_an_unknown_event_gives_nothing(home):
    assert hook(home, b"", event="session-end") == {}


def test_a_daemon_that_never_answers_gives_nothing(home):
    (home.data / "run").mkdir(parents=True)
    with FileLock(str(home.data / "run/daemon.lock")):
        os.utime(home.data / "run/daemon.lock", (0, 0))
        assert hook(home, PAYLOAD) == {}


def test_an_unusable_data_directory_gives_nothing(home):
    (home.root / "file").touch()
    home.move_data(home.root / "file/data")
    assert hook(home, PAYLOAD) == {}
