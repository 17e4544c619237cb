"""Each command that a message, the page or the manual tells the user to run exists."""

import re
from pathlib import Path

from typer.main import get_command

from chatmem.cli.app import app

ROOT = Path(__file__).parents[2]
# The hook is dispatched before the command tree is loaded.
OUTSIDE_THE_TREE = {"hook"}


def exists(words):
    command = get_command(app)
    for word in words:
        if word.startswith("--"):
            flags = {flag for each in command.params for flag in each.opts + each.secondary_opts}
            if word not in flags | {"--help"}:
                return False
        elif hasattr(command, "commands") and not (command := command.commands.get(word)):
            return word in OUTSIDE_THE_TREE
    return True


def test_every_command_that_is_named_exists():
    files = [*ROOT.glob("src/**/*.py"), *ROOT.glob("src/**/*.js"), *ROOT.glob("docs/**/*.md")]
    named = {
        (file.name, said)
        for file in [*files, ROOT / "README.md"]
        for said in re.findall(r"`chatmem((?: -*[a-z][a-z-]*)+)[ `]", file.read_text("utf-8"))
    }
    assert len(named) > 100
    assert [each for each in sorted(named) if not exists(each[1].split())] == []
