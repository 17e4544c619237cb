"""A backlog that is long enough for a second process to read it."""

import json
import os
from pathlib import Path
from uuid import uuid4

import psutil
import pytest

from chatmem.capture import reading_ahead, rounds
from chatmem.capture.backlog import Backlog
from chatmem.erasing.records import PolicyChange
from chatmem.privacy.shapes import SHAPES
from tests.support.chats import exported

FILES = 12
SECRET = next(each.sample for each in SHAPES if "github" in each.name)


def line(content):
    record = {"type": "user", "sessionId": "s", "uuid": str(uuid4()), "cwd": "/code/pond"}
    record |= {"timestamp": "2026-03-04T09:00:00Z", "message": {"content": content}}
    return json.dumps(record) + "\n"


def capture(memory, folder):
    memory.capture.follow({"claude-code": [str(folder)]})
    assert memory.capture.wait_until_caught_up(60)
    return sorted(message["content"] for each in exported(memory) for message in each["messages"])


def readers_running():
    children = psutil.Process().children()
    return [each for each in children if "reader_process" in " ".join(each.cmdline())]


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Oldest first, so the first is read last. A round is two of them."""
    paths = [tmp_path / "pond" / f"{uuid4()}.jsonl" for _ in range(FILES)]
    paths[0].parent.mkdir()
    for number, path in enumerate(paths):
        path.write_text(line(f"chat {number:02}"))
        os.utime(path, (1e9 + number, 1e9 + number))
    size = paths[0].stat().st_size
    monkeypatch.setattr(rounds, "_FIRST_ROUND_BYTES", size)
    monkeypatch.setattr(rounds, "_ROUND_BYTES", 2 * size)
    monkeypatch.setattr(rounds, "_WORTH_A_PROCESS_BYTES", size)
    return paths


@pytest.fixture
def read_by_the_daemon(monkeypatch):
    """The files that the second process left to the daemon."""
    paths, read_news = [], reading_ahead.read_news

    def noting(reader, path, *rest):
        paths.append(path)
        return read_news(reader, path, *rest)

    monkeypatch.setattr(reading_ahead, "read_news", noting)
    return paths


def add_keeping_its_age(path, text):
    status = path.stat()
    path.write_text(path.read_text() + text)
    os.utime(path, (status.st_mtime, status.st_mtime))


def on_storing(memory, monkeypatch, batch_number, action):
    chats, count = memory.history.ingest.chats, iter(range(1, 1000))

    def storing(*arguments, **options):
        if next(count) == batch_number:
            action()
        return chats(*arguments, **options)

    monkeypatch.setattr(memory.history.ingest, "chats", storing)


EVERY_CHAT = [f"chat {number:02}" for number in range(FILES)]


def test_it_stores_the_same_and_reports_damage(memory, files, tmp_path, read_by_the_daemon):
    add_keeping_its_age(files[0], "{damaged\n" + line(f"use {SECRET}"))
    *chats, with_secret = capture(memory, tmp_path)
    assert (chats, read_by_the_daemon) == (EVERY_CHAT, [])
    assert "[REDACTED:" in with_secret
    assert SECRET not in with_secret
    [source] = [each for each in memory.capture.report().sources if each.enabled]
    assert f"{files[0]}, line 2" in source.problems[0]
    assert not readers_running()


def test_a_secret_stays_where_redaction_is_off(memory, files, tmp_path):
    memory.erasing.change_policy(PolicyChange(redaction=False))
    add_keeping_its_age(files[0], line(f"use {SECRET}"))
    assert capture(memory, tmp_path) == [*EVERY_CHAT, f"use {SECRET}"]


def test_the_daemon_reads_on_if_the_process_is_killed(
    memory, files, tmp_path, monkeypatch, read_by_the_daemon
):
    on_storing(memory, monkeypatch, 2, lambda: readers_running()[0].kill())
    assert capture(memory, tmp_path) == EVERY_CHAT
    assert files[0] in read_by_the_daemon


def test_a_file_that_goes_missing_does_not_shift_the_others(memory, files, tmp_path, monkeypatch):
    on_storing(memory, monkeypatch, 1, files[2].unlink)
    assert capture(memory, tmp_path) == [each for each in EVERY_CHAT if each != "chat 02"]


def test_what_was_read_ahead_of_a_failed_write_is_read_again(memory, files, tmp_path, monkeypatch):
    def fail():
        raise OSError("no space")

    on_storing(memory, monkeypatch, 3, fail)
    assert capture(memory, tmp_path) == EVERY_CHAT


def test_a_file_that_changes_while_it_is_read_waits_for_that_read():
    backlog, file = Backlog(), ("claude-code", Path("chat.jsonl"))
    backlog.add(file).stamps["key"] = "before"
    first = backlog.take_round(100)
    assert backlog.is_taken(file, "key", "before")
    assert not backlog.is_taken(file, "key", "after")
    backlog.add(file).stamps["key"] = "after"
    assert backlog.take_round(100) == {}
    backlog.finish(first)
    assert first[file].stamps == {"key": "before"}
    assert backlog.take_round(100)[file].stamps == {"key": "after"}
