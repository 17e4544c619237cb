import ast
import os
import sys

import pytest

from scripts import newer_python
from scripts.installing import ROOT
from scripts.pip_settings import for_uv
from scripts.steps import run_step


def python(file, *, works=True):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"#!/bin/sh\nexit {0 if works else 1}\n")
    file.chmod(0o755)
    return str(file)


@pytest.fixture
def started(tmp_path, monkeypatch):
    """The commands that an old Python hands over to, on a machine with no other Python yet."""
    commands = []
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(newer_python, "_FOLDERS", [f"{tmp_path}/versions/*/bin"])
    monkeypatch.setattr(os, "execv", lambda _, command: commands.append(command))
    monkeypatch.setattr(sys, "argv", [__file__, "my chats"])
    python(tmp_path / "bin/python3", works=False)
    return commands


def test_a_newer_python_is_found_off_the_path_and_past_a_dead_shim(started, tmp_path):
    python(tmp_path / "bin/python3.13", works=False)
    newer = python(tmp_path / "versions/3.12.1/bin/python3.12")
    newer_python.hand_over()
    assert started == [[newer, __file__, "my chats"]]


@pytest.mark.parametrize(("system", "cure"), [("darwin", "brew install"), ("linux", "apt install")])
def test_without_one_it_says_what_to_run(started, monkeypatch, system, cure):
    monkeypatch.setattr(sys, "platform", system)
    with pytest.raises(SystemExit, match=cure):
        newer_python.hand_over()
    assert not started


def test_a_module_is_told_which_python_to_use(started, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["-m"])
    newer = python(tmp_path / "bin/python3.11")
    with pytest.raises(SystemExit, match=f"same command with {newer}"):
        newer_python.hand_over()


@pytest.mark.parametrize("name", ["__init__", "newer_python", "quickstart", "test"])
def test_what_an_old_python_reads_is_in_its_grammar(name):
    source = (ROOT / f"scripts/{name}.py").read_text()
    assert ast.parse(source, feature_version=(3, 9)).body


def test_uv_gets_pips_mirror_with_pips_precedence():
    listing = (
        ":env:.index-url='https://example.org/near'\n"
        ":env:.timeout='5'\n"
        "download.no-deps='1'\n"
        "global.index-url='https://example.org/far'\n"
        "global.cert='/etc/company.pem'\n"
        "install.find-links='\\n/one\\n/two'\n"
    )
    assert for_uv(listing) == {
        "UV_DEFAULT_INDEX": "https://example.org/near",
        "SSL_CERT_FILE": "/etc/company.pem",
        "UV_FIND_LINKS": "/one,/two",
    }


def test_a_setting_that_only_pip_knows_leaves_the_work_to_pip():
    assert for_uv("") == {}
    assert for_uv(":env:.no-index='1'\n") is None


def test_a_step_shows_its_title_and_returns_the_output_of_a_failure(capsys):
    assert run_step("Working", [sys.executable, "-c", "print('fine')"]) is None
    assert run_step("Failing", [sys.executable, "-c", "raise SystemExit('why')"]) == "why\n"
    shown = capsys.readouterr().err.splitlines()
    assert (shown[0], shown[1][-4:], shown[-1][-6:]) == ("Working ...", "done", "failed")
