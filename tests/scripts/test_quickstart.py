import pytest

from scripts.quickstart import BY_IDENTIFIER, BY_MEANING, SAMPLE, link_command
from tests.support.chats import import_path, search, snippets, wait_for_embeddings


def test_the_demo_searches_find_the_right_chats(memory):
    import_path(memory, SAMPLE)
    wait_for_embeddings(memory)

    assert search(memory, BY_MEANING).hits[0].title == "Yellow monstera leaves"
    assert snippets(memory, BY_MEANING, mode="keyword") == []
    assert BY_IDENTIFIER in snippets(memory, BY_IDENTIFIER)[0]


def executable(directory):
    directory.mkdir()
    (program := directory / "chatmem").touch(0o755)
    return program


def test_linking_can_be_repeated(tmp_path, monkeypatch):
    program, link = executable(tmp_path / "app"), tmp_path / "bin/chatmem"
    monkeypatch.setenv("PATH", str(tmp_path))
    assert link_command(program, link) == str(link)

    monkeypatch.setenv("PATH", str(link.parent))
    assert link_command(program, link) == "chatmem"
    assert link.readlink() == program


@pytest.mark.parametrize("directory", ["bin", "on-path"])
def test_another_program_keeps_its_name(directory, tmp_path, monkeypatch, capsys):
    program, other = executable(tmp_path / "app"), executable(tmp_path / directory)
    link = tmp_path / "bin/chatmem"
    monkeypatch.setenv("PATH", str(tmp_path / "on-path"))

    assert link_command(program, link) == str(program)
    assert not link.is_symlink()
    assert f"{other} is another program" in capsys.readouterr().out
