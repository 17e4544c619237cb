"""The commands in the README and the getting-started page, run as a reader would run them.

Every `sh` block is run. A `text` block is part of what the one before it printed; … is a gap.
"""

import os
import pty
import re
import select
import shutil
import subprocess
import sys
import sysconfig
import venv
from contextlib import suppress

import pytest

from scripts.installing import ROOT
from tests.support import SAMPLES

PAGES = ["docs/getting-started.md", "README.md"]
_CHECKOUT = [
    "examples",
    "packaging",
    "scripts",
    "src",
    "tests",
    "LICENSE",
    "README.md",
    "pyproject.toml",
]
_QUESTION = re.compile(r"([^\n]*) \[[Yy]/[Nn]\]: $")


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.M | re.S)


def borrow_packages(environment):
    """A virtual environment in which pip finds every dependency installed already."""
    venv.create(environment, symlinks=True)
    [packages] = environment.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))


@pytest.fixture
def reader(home):
    """A home with a clone, a Claude Code chat and a downloaded export."""
    clone = home.root / "chatmem"
    clone.mkdir()
    for name in _CHECKOUT:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, clone / name)
    shutil.copytree(SAMPLES / "claude-code/main", home.root / ".claude")
    (home.root / "Downloads").mkdir()
    shutil.copy(SAMPLES / "chatgpt/export.zip", home.root / "Downloads/chatgpt-export.zip")
    borrow_packages(home.root / ".local/share/chatmem-app")
    borrow_packages(clone / ".venv")
    (programs := home.root / ".local/bin").mkdir()
    (programs / "python3").symlink_to(os.path.realpath(sys.executable))
    home.env |= {
        "PATH": f"{programs}:{os.defpath}",
        "TZ": "UTC",
        "TERM": "dumb",
        "BROWSER": "true",
        "PIP_NO_INDEX": "1",
        # pip reads these two backwards: build with the packages at hand, and compile nothing.
        "PIP_NO_BUILD_ISOLATION": "0",
        "PIP_NO_COMPILE": "0",
        # One quick file, in place of the suite that this test is part of.
        "PYTEST_ADDOPTS": "tests/records/test_times.py -p no:schemathesis",
    }
    return home


def run_on_a_terminal(command, home):
    """Takes each usual answer, but installs no service on the machine that runs the tests."""
    keyboard, terminal = pty.openpty()
    ends = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    shown = b""
    with subprocess.Popen(
        ["sh", "-c", command], cwd=home.root / "chatmem", env=home.env, **ends
    ) as run:
        os.close(terminal)
        # Linux reports the other end's closing as an error.
        with open(keyboard, "r+b", buffering=0) as screen, suppress(OSError):
            while select.select([screen], [], [], 600)[0] and (piece := screen.read(4096)):
                shown += piece
                if question := _QUESTION.search(shown[-200:].decode(errors="replace")):
                    screen.write(b"n\n" if "login" in question[1] else b"\n")
    output = shown.decode().replace("\r\n", "\n")
    assert run.returncode == 0, f"{command}\n{output}"
    return output


def shows(output, excerpt):
    return re.search(
        ".*?".join(re.escape(part.strip()) for part in excerpt.split("…")), output, re.S
    )


@pytest.mark.slow
def test_the_commands_run_and_print_what_is_shown(reader):
    outputs = {}
    for page in PAGES:
        assert {language for language, _ in blocks(page)} == {"sh", "text"}
        for language, block in blocks(page):
            if language == "sh":
                commands = [line.partition(" #")[0].strip() for line in block.splitlines()]
                # A command that both pages give is run once.
                for command in (each for each in commands if each not in outputs):
                    outputs[command] = run_on_a_terminal(command, reader)
            else:
                output = "".join(map(outputs.get, commands))
                assert shows(output, block), f"{page} shows\n{block}\nbut it printed\n{output}"

    assert " passed" in outputs["python3 scripts/test.py"]
    assert "Scheduler repair" in outputs["python3 scripts/quickstart.py ~/.claude/projects"]
    assert "/#ticket=" in outputs["chatmem web"]
    assert reader.json("status")["conversations"] == 3, "the sample must stay out of the memory"
