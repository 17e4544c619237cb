import os
import stat

import pytest

from chatmem.host.paths import Paths, make_private, socket_directory
from chatmem.records.errors import Unavailable


def test_our_variable_beats_xdg_which_beats_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for variable, value, expected in [
        ("XDG_DATA_HOME", "relative", ".local/share/chatmem"),
        ("XDG_DATA_HOME", str(tmp_path / "xdg"), "xdg/chatmem"),
        ("CHATMEM_HOME", "", "xdg/chatmem"),
        ("CHATMEM_HOME", "~/mine", "mine"),
    ]:
        monkeypatch.setenv(variable, value)
        assert Paths.from_environment().data == str(tmp_path.resolve() / expected)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("value", "problem"), [("", "not set"), (os.devnull, "not a directory")])
def test_a_useless_home_matters_only_when_it_is_needed(tmp_path, monkeypatch, value, problem):
    monkeypatch.setenv("HOME", value)
    monkeypatch.setenv("CHATMEM_CACHE", str(tmp_path))
    with pytest.raises(Unavailable, match=f"{problem}.*CHATMEM_HOME"):
        Paths.from_environment()
    monkeypatch.setenv("CHATMEM_HOME", str(tmp_path))
    assert Paths.from_environment().data == str(tmp_path.resolve())


def test_two_names_for_one_directory_share_a_socket(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "data")
    sockets = [Paths(str(tmp_path / name), "cache").socket for name in ("data", "link", "other")]
    assert sockets[0] == sockets[1] != sockets[2]


@pytest.mark.parametrize("preferred", ["/" + "x" * 90, "/" + "é" * 45, "/a,b", '/a"b'])
def test_a_path_that_cannot_name_a_socket_gets_a_stand_in_of_its_own(preferred):
    stand_in = socket_directory(preferred)
    assert preferred != stand_in != socket_directory(preferred + "2")
    assert socket_directory(stand_in) == stand_in


def test_a_private_directory_is_tightened_and_a_link_is_refused(tmp_path):
    folder, link = tmp_path / "folder", tmp_path / "link"
    folder.mkdir()
    folder.chmod(0o755)
    link.symlink_to(folder)
    with pytest.raises(Unavailable, match="not a directory of yours"):
        make_private(str(link))
    assert stat.S_IMODE(folder.stat().st_mode) == 0o755
    make_private(str(folder))
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
