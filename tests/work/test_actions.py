"""What readers tell of the work is stored, found, and covered by all that covers messages."""

import json
from dataclasses import asdict
from uuid import uuid4

import pytest

from chatmem.erasing.records import ForgetRequest, PolicyChange
from chatmem.history.records import ListRequest
from chatmem.records.errors import InvalidInput
from chatmem.sources.reading import Bookmark
from chatmem.store.migrate import migrate
from tests.support.chats import exported, import_path
from tests.support.machines import Machine, decrypted, new_vault
from tests.support.sessions import call, firing, line, result
from tests.support.transcripts import chats_in, write_lines

TOKEN = "ghp_" + "Zx81Qm4tLp0v" * 3
ACTIONS = [
    ("change", "/code/kiln/src/cool.py", True),
    ("change", "/code/kiln/src/fire.py", False),
    ("command", None, False),
    ("commit", "abc1234", False),
    ("read", "/code/kiln/src/glaze.py", False),
]


@pytest.fixture
def session(tmp_path):
    return write_lines(tmp_path / f"{uuid4()}.jsonl", *firing())


def actions(database):
    query = "SELECT kind, target, failed FROM actions ORDER BY 1, 2"
    return database.read(lambda db: db.execute(query).fetchall())


def work_in(chats):
    return [message.get("work") for chat in chats for message in chat["messages"]]


def listed(memory, **filters):
    return len(memory.history.list_conversations(ListRequest.parse(filters)).conversations)


def in_pieces(path):
    """The chats of each read, as the file grows a line at a time."""
    lines, bookmark = path.read_text().splitlines(keepends=True), Bookmark()
    for count in range(1, len(lines) + 1):
        path.write_text("".join(lines[:count]))
        yield chats_in(path, bookmark)[0]
        bookmark = Bookmark(**json.loads(json.dumps(asdict(bookmark))))


@pytest.mark.parametrize(
    ("filters", "count"),
    [
        ({"file": "/code/kiln/src/fire.py"}, 1),
        ({"file": "src\\fire.py"}, 1),
        ({"file": "fire.py"}, 1),
        ({"file": "rc/fire.py"}, 0),
        ({"file": "/src/fire.py"}, 0),
        ({"file": "%.py"}, 0),
        ({"file": "cool.py"}, 0),
        ({"file": "glaze.py"}, 0),
        ({"commit": "ABC1234"}, 1),
        ({"commit": "abc1234" + "0" * 33}, 1),
        ({"commit": "abc1235"}, 0),
    ],
)
def test_only_a_change_that_was_made_counts(memory, session, filters, count):
    import_path(memory, session)
    assert listed(memory, **filters) == count


def test_a_hash_that_is_too_short_is_refused():
    with pytest.raises(InvalidInput, match="7 to 40"):
        ListRequest.parse({"commit": "abc"})


def test_a_result_that_is_read_later_reaches_its_call(memory, new_memory, session):
    import_path(whole := new_memory(), session)
    for chats in in_pieces(session):
        memory.history.import_chats(chats)
    assert actions(memory.database) == actions(whole.database) == ACTIONS
    assert work_in(exported(memory)) == work_in(exported(whole))
    assert import_path(memory, session).messages == 0
    assert actions(memory.database) == ACTIONS


def test_what_a_fork_copied_is_the_originals(memory, session, tmp_path):
    copied = [json.loads(each) | {"sessionId": session.stem} for each in session.open()]
    write_lines(session, *copied)
    write_lines(tmp_path / f"{uuid4()}.jsonl", *copied, line("user", "Now another way."))
    import_path(memory, tmp_path)
    assert [chat["source_id"] for chat in exported(memory, file="fire.py")] == [session.stem]


def test_a_streamed_reply_has_one_count_which_is_its_last(memory, tmp_path):
    def streamed(block, output):
        usage = {"input_tokens": 7, "output_tokens": output, "cache_creation_input_tokens": 2}
        return line("assistant", [block], id="r", model="small", usage=usage)

    thought, said = {"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Yes."}
    lines = [line("user", "Hot?"), streamed(thought, 1), streamed(said, 9)]
    for chats in in_pieces(write_lines(tmp_path / f"{uuid4()}.jsonl", *lines)):
        memory.history.import_chats(chats)
    [usage] = [each for work in work_in(exported(memory)) if work for each in work["usage"]]
    assert (usage["input"], usage["output"], usage["cache_write"]) == (7, 9, 2)


def test_codex_tells_exit_codes_and_counts_a_repeated_total_once(memory, tmp_path):
    def item(**payload):
        return {"type": "response_item", "payload": payload}

    counts = {"input_tokens": 50, "cached_input_tokens": 40, "output_tokens": 6}
    info = {"total_token_usage": counts, "last_token_usage": counts}
    tokens = {"type": "event_msg", "payload": {"type": "token_count", "info": info}}
    output = json.dumps({"output": "1 test is red", "metadata": {"exit_code": 1}})
    path = write_lines(
        tmp_path / "rollout-1.jsonl",
        {"type": "session_meta", "payload": {"id": str(uuid4()), "cwd": "/code/kiln"}},
        item(type="function_call", name="shell", call_id="1", arguments='{"command": ["make"]}'),
        tokens,
        item(type="function_call_output", call_id="1", output=output),
        tokens,
    )
    for chats in in_pieces(path):
        memory.history.import_chats(chats)
    ran, answered = work_in(exported(memory))
    [usage] = ran.pop("usage")
    assert (ran, answered) == ({"ran": True, "failed": True}, None)
    assert (usage["input"], usage["cache_read"], usage["output"]) == (10, 40, 6)


def test_gemini_cli_tells_a_cancelled_edit_and_its_tokens(memory, tmp_path):
    edit = {"id": "1", "name": "replace", "args": {"file_path": "/a.py"}, "status": "cancelled"}
    reply = {"id": "m", "type": "gemini", "content": "Editing.", "toolCalls": [edit]}
    reply["tokens"] = {"input": 50, "cached": 40, "output": 6, "thoughts": 2}
    session = {"sessionId": "s", "projectHash": "h", "messages": [reply]}
    import_path(memory, write_lines(tmp_path / "session.json", session))
    _, work = work_in(exported(memory))
    [usage] = work.pop("usage")
    assert work == {"changed": ["/a.py"], "failed": True}
    assert (usage["input"], usage["cache_read"], usage["output"]) == (10, 40, 8)


@pytest.mark.parametrize("way", ["archive", "backup"])
def test_it_comes_back_from_a_copy(memory, new_memory, session, tmp_path, way):
    import_path(memory, session)
    other = new_memory()
    if way == "backup":
        memory.backups.take(tmp_path / "copy.zip")
        other.backups.restore(tmp_path / "copy.zip")
    else:
        import_path(other, write_lines(tmp_path / "copy", *exported(memory)))
    assert (actions(other.database), exported(other)) == (ACTIONS, exported(memory))


def test_an_outcome_follows_its_call_to_another_machine(new_database, session, tmp_path):
    link = new_vault(tmp_path / "vault")
    here, there = (Machine(new_database(), tmp_path / name, link) for name in "ab")
    for chats in in_pieces(session):
        here.store(*chats)
        here.sync()
        there.sync()
    assert (actions(there.database), there.exported()) == (ACTIONS, here.exported())
    assert [machine.sync().sent for machine in (there, here)] == [0, 0]


def test_a_forget_takes_the_actions(memory, session):
    import_path(memory, session)
    memory.erasing.forget(ForgetRequest.parse({"commit": "abc1234"}))
    import_path(memory, session)
    assert actions(memory.database) == []


def everywhere(memory):
    return json.dumps([exported(memory), actions(memory.database)])


def test_a_secret_in_a_path_or_a_command_is_never_stored(memory, tmp_path):
    lines = [*firing(f"{TOKEN}/fire.py"), call("5", "Bash", command=f"login {TOKEN}")]
    import_path(memory, write_lines(tmp_path / f"{uuid4()}.jsonl", *lines))
    assert TOKEN not in everywhere(memory)
    assert listed(memory, file="fire.py") == 1


def test_a_later_redaction_covers_paths_for_good(memory, new_database, tmp_path):
    session = write_lines(tmp_path / f"{uuid4()}.jsonl", *firing(f"{TOKEN}/fire.py"))
    memory.erasing.change_policy(PolicyChange(redaction=False))
    import_path(memory, session)
    link = new_vault(tmp_path / "vault")
    memory.sync.connect(link)
    memory.sync.now()
    there = Machine(new_database(), tmp_path / "link", link)
    there.sync()
    assert TOKEN in json.dumps(actions(there.database))

    memory.erasing.redact()
    import_path(memory, session)
    for sync in (memory.sync.now, there.sync, memory.sync.now):
        sync()
    assert TOKEN not in everywhere(memory) + decrypted(link, tmp_path / "vault")
    assert TOKEN not in json.dumps([there.exported(), actions(there.database)])
    assert listed(memory, file="fire.py") == 1


@pytest.mark.parametrize("way", ["database", "archive"])
def test_what_was_stored_without_work_gains_it_from_the_text(new_memory, tmp_path, way):
    ask, fire, cool, glaze, _, read, done, *commit = firing()
    refused = result("2", "<tool_use_error>String not found</tool_use_error>", failed=True)
    lines = [ask, fire, cool, glaze, done, refused, read, *commit]
    session = write_lines(tmp_path / f"{uuid4()}.jsonl", *lines)
    import_path(memory := new_memory(), session)
    if way == "database":
        with memory.database.own_connection() as connection:
            connection.execute("DROP TABLE actions; ALTER TABLE messages DROP work")
            connection.execute("ALTER TABLE embeddings DROP digest")
            connection.execute("DELETE FROM migrations WHERE number >= 8")
            migrate(connection)
    else:
        chats = exported(memory)
        for message in (message for chat in chats for message in chat["messages"]):
            message.pop("work", None)
        import_path(memory := new_memory(), write_lines(tmp_path / "old", *chats))
    assert actions(memory.database) == ACTIONS
    import_path(memory, session)
    assert actions(memory.database) == ACTIONS
    assert any(work_in(exported(memory)))
