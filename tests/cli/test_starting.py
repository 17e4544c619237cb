"""What a command loads as it starts, and that the short cuts change nothing that it does."""

import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from rich.console import Console
from rich.text import Text
from typer.main import get_command

from chatmem.cli._plain_values import accept_plain_values
from chatmem.cli._tree import _tree_for
from chatmem.cli.app import app
from chatmem.cli.styled import print_line
from tests.support.home import CHATMEM, Home

SLOW = {"pydantic", "rich", "psutil", "tomlkit", "numpy", "httpx", "psycopg", "urllib.request"}


def imported_by(home, *arguments):
    said = home.run(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    modules = {line.rpartition("|")[2].strip() for line in said.splitlines()}
    assert "chatmem.cli" in modules
    return modules


def test_everyday_commands_import_no_slow_library():
    with Home() as home:
        home.configure("embedding = false")
        chat = '{"chatmem": 1, "messages": [{"role": "user", "content": "When do pears ripen?"}]}'
        (conversation,) = home.json("import", "--stdin", input=chat)["conversation_ids"]
        for command in [
            "search pears -n 3 --mode keyword --since 2020-01-01",
            "list",
            f"show {conversation}",
            "brief --json",
            "status",
            "--help",
            "--version",
        ]:
            assert imported_by(home, *command.split()) & SLOW == set(), command
        assert "typer" not in imported_by(home, "search", "pears")
        for words in (["pears", "ripen"], ["--json", "pears"], ["plums"]):
            by_typer = home.run("search", "-n", "10", *words)
            assert home.run("search", *words).stdout == by_typer.stdout


def test_help_from_the_index_is_that_of_the_whole_tree():
    def help_of(tree):
        command = get_command(tree)
        return command.get_help(typer.Context(command, info_name="chatmem"))

    assert help_of(_tree_for(["--help"])) == help_of(app)


def test_a_mistyped_command_gets_a_suggestion(home):
    assert "Did you mean 'search'?" in home.run("serch", expect=2).stderr


@pytest.mark.parametrize(
    "line",
    [
        "search a b -n 007 --mode keyword --conversation-id x --conversation-id y --json",
        "search \udcff --role é",
        "search a -n -3",
        "search a -n 1.5",
        "search a -n ٣",
        "search a -n " + "9" * 5000,
        "search a --mode Keyword",
        "search",
        "mcp --port 0",
        "mcp --port 80",
        "import a b --title t",
        "import . // -f /tmp/",
        "export -o .",
    ],
    ids=lambda line: ascii(line[:30]),
)
def test_a_plain_value_is_read_as_typer_reads_it(line):
    name, *arguments = line.split()

    def read(command):
        try:
            return repr(command.make_context(name, list(arguments)).params)
        except typer.BadParameter as error:
            return error.format_message()

    ours, typers = (get_command(app).commands[name] for _ in range(2))
    accept_plain_values(ours)
    assert read(ours) == read(typers)


@pytest.mark.parametrize("is_terminal", [True, False])
@pytest.mark.parametrize("text", ["pears", "", "\ntwo\nlines ", "梨\tripe", "[bold]:pear:"])
def test_lines_are_coloured_as_rich_colours_them(monkeypatch, is_terminal, text):
    class Stream(io.StringIO):
        def isatty(self):
            return is_terminal

    monkeypatch.setattr(os, "environ", {"TERM": "xterm"})
    spans = [("1. ", "bold cyan"), (text, "dim"), (" plain ", ""), (text, "bold magenta")]
    expected = Stream()
    Console(file=expected, soft_wrap=True).print(Text.assemble(*spans))
    monkeypatch.setattr(sys, "stdout", Stream())
    print_line(*spans)
    assert sys.stdout.getvalue() == expected.getvalue()


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("sea", ["search"]),
        ("sync", ["sync"]),
        ("search --mo", ["--mode", "--model"]),
        ("search --mode ke", ["keyword"]),
        ("sources en", ["enable"]),
        ("sources enable gem", ["gemini-cli"]),
        ("connect code", ["codex"]),
        ("handoff --to code", ["codex"]),
        ("search --role a", ["assistant"]),
    ],
)
def test_bash_completes_a_line_and_starts_no_daemon(home, line, offered):
    script = f"""
        eval "$(_CHATMEM_COMPLETE=source_bash chatmem)"
        COMP_WORDS=(chatmem {line}) COMP_CWORD={len(line.split())}
        _chatmem_completion chatmem
        echo "${{COMPREPLY[@]}}"
    """
    env = home.env | {"PATH": f"{Path(CHATMEM).parent}:{os.defpath}"}
    said = subprocess.check_output([shutil.which("bash"), "-c", script], env=env, text=True)
    assert said.split() == offered
    assert not home.data.exists()


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_are_offered_the_flags_of_a_command(home, shell):
    env = {
        "_CHATMEM_COMPLETE": f"complete_{shell}",
        "_TYPER_COMPLETE_ARGS": "chatmem list --top",
        "_TYPER_COMPLETE_FISH_ACTION": "get-args",
    }
    assert "--top-level" in home.run(env=env).stdout
