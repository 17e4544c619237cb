import re
import time

import pytest

from chatmem.sources.registry import readers
from tests.support import SAMPLES
from tests.support.chats import read_path

SAMPLE = SAMPLES / "aider/orchard/.aider.chat.history.md"
OPENING = "# aider chat started at 2026-03-04 09:00:00\n\n> Aider v0.86.1  \n\n"


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "f").write_bytes(text.encode(encoding))
    chats, problems = read_path(tmp_path / "f")
    assert problems == []
    return chats


def said(chats):
    return [(message.role, message.content) for chat in chats for message in chat.messages]


def test_the_details_of_a_session():
    (first, second), _ = read_path(SAMPLE)
    assert (first.conversation.model, first.conversation.project) == ("gpt-4o", str(SAMPLE.parent))
    assert [message.role for message in first.messages] == ["user", "assistant", "tool"]
    assert said([second])[0] == ("user", "is the greengage lock reentrant?")


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the zone cannot be changed here")
def test_times_are_local_but_ids_depend_on_neither_zone_nor_path(tmp_path):
    here = read_path(SAMPLE)[0][0]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        there = read(tmp_path, SAMPLE.read_text().replace("\n", "\r\n"), "utf-16")[0]
    time.tzset()
    assert there.messages[0].created_at.isoformat() == "2026-03-04T00:00:00+00:00"
    assert [(m.id, m.content) for m in there.messages] == [(m.id, m.content) for m in here.messages]


def test_output_of_several_lines_and_a_fence_left_open(tmp_path):
    text = "#### one  \n\nSee\n\n> Failed\ntwice  \n\n#### two  \n\n```\ncut\n\n#### two  \n"
    assert said(read(tmp_path, OPENING + text)) == [
        ("user", "one"),
        ("assistant", "See"),
        ("tool", "Failed\ntwice"),
        ("user", "two"),
        ("assistant", "```\ncut"),
        ("user", "two"),
    ]


def test_trimmed_line_endings_fall_back_on_fences(tmp_path):
    reply = "```\n\n#### heading\n```\n\n> a quote"
    text = f"#### /srv/app fails\n\n{reply}\n\n> Tokens: 2k sent\n\n#### /ask why\n"
    assert said(read(tmp_path, re.sub(" +\n", "\n", OPENING) + text)) == [
        ("user", "/srv/app fails"),
        ("assistant", reply),
        ("tool", "Tokens: 2k sent"),
        ("user", "why"),
    ]


def test_sessions_that_start_in_the_same_second_stay_apart(tmp_path):
    one, other = read(tmp_path, f"{OPENING}#### one  \n\n{OPENING}#### other  \n")
    assert one.conversation.id != other.conversation.id


def test_histories_are_looked_for_below_the_home_directory(tmp_path):
    for folder in ("code/orchard", ".cache/copy", "a/b/c/too-deep"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / ".aider.chat.history.md").touch()
    found = readers()["aider"].roots({"HOME": str(tmp_path)})
    assert found == [tmp_path / "code/orchard/.aider.chat.history.md"]
