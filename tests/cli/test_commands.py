import json
import tomllib

import pytest

from chatmem import __version__
from tests.support import SAMPLES
from tests.support.home import Home


@pytest.fixture(scope="module")
def filled():
    home = Home()
    try:
        home.report = home.json(
            "import", SAMPLES / "claude-code", "-f", SAMPLES / "chatgpt/export.zip"
        )
        yield home
    finally:
        home.close()


def test_what_needs_no_daemon_starts_none(home):
    assert home.run("--version").stdout == f"chatmem version {__version__}\n"
    assert "search" in home.run().stdout
    for wrong in (["frobnicate"], ["import"], ["search"], ["search", "x", "--mode", "psychic"]):
        home.run(*wrong, expect=2)
    status = home.json("status")
    assert (status["daemon"]["running"], status["messages"]) == (False, None)
    assert home.json("stop") == {"stopped": False}
    assert not home.data.exists()


def test_import_reports_what_is_new(filled):
    assert (filled.report["conversations"], filled.report["skipped"]) == (5, [])
    again = filled.json("import", SAMPLES / "claude-code", SAMPLES / "chatgpt/export.zip")
    assert (again["conversations"], again["messages"]) == (0, 0)
    assert again["unchanged"] >= filled.report["messages"]


def test_search_list_and_show(filled):
    filled.wait_for_embeddings()
    [hit] = filled.json("search", "--top-k", "1", "poisonous", "fungus")["hits"]
    assert hit["client_id"] == "chatgpt"
    assert "edible" in filled.run("show", hit["conversation_id"][:8]).stdout
    assert "Scheduler repair" in filled.run("search", "bitmask", "--project", "orchard").stdout
    assert len(filled.json("list", "--client-id", "chatgpt")["conversations"]) == 2
    assert "--since" in filled.run("list", "--since", "whenever", expect=2).stderr
    assert "chatmem list" in filled.run("show", "zz", expect=1).stderr


def test_stdin_with_flags_and_text_that_stays_text(filled):
    hostile = "\x1b]0;owned\x07 [red]axolotl[/red]"
    lines = [json.dumps({"role": "tool", "content": hostile + "x" * 20})] * 600
    done = filled.run(
        "import", "--stdin", "--title", hostile, "--model", "m", input="\n".join(lines)
    )
    assert done.stdout.startswith("imported 600 messages into conversation ")
    conversation_id = done.stdout.split()[5]
    assert len(filled.json("show", conversation_id)["messages"]) == 600
    for command in (["search", "axolotl"], ["list"], ["show", conversation_id]):
        shown = filled.run(*command).stdout
        assert "\\x1b]0;owned\\x07 [red]axolotl[/red]" in shown
        assert "\x1b" not in shown


def test_a_bad_file_fails_the_command_but_not_the_other_inputs(filled):
    (filled.root / "bad.jsonl").write_text('{"role": "user", "content": "tapir"}\n{')
    done = filled.run("import", "bad.jsonl", SAMPLES / "plain/archive.jsonl", "--json", expect=1)
    assert "bad.jsonl, line 2: the file is cut short" in done.stderr
    assert json.loads(done.stdout)["messages"] == 3


def test_export_writes_a_private_file(filled):
    filled.run("export", "-o", "out.jsonl", "--client-id", "chatgpt")
    written = filled.root / "out.jsonl"
    assert [json.loads(line)["provider"] for line in written.read_bytes().splitlines()] == [
        "openai"
    ] * 2
    assert written.stat().st_mode & 0o077 == 0


def test_init_prints_snippets_that_parse(filled):
    shown = filled.run("init").stdout
    assert "\nchatmem is ready.\n" in shown
    codex = tomllib.loads(shown[shown.index("[mcp_servers") : shown.index("Tools:")])
    assert codex["mcp_servers"]["chatmem"]["env"]["CHATMEM_HOME"] == str(filled.data)


def test_reindex_gives_the_same_search(filled):
    filled.wait_for_embeddings()
    before = filled.json("search", "baking bread")
    assert filled.json("reindex")["pending_embeddings"] == 0
    assert filled.json("search", "baking bread") == before
