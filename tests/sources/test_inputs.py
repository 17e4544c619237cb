import zipfile

from tests.support import SAMPLES
from tests.support.chats import read_path


def test_a_zip_bomb_is_refused_unread(tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_BZIP2) as bomb:
        bomb.writestr("conversations.json", b"[" + b" " * 5_000_000)
    chats, [problem] = read_path(tmp_path / "bomb.zip")
    assert (chats, problem.fatal) == ([], True)
    assert "1,000-fold" in problem.reason


def test_what_cannot_be_read_is_named(tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "cut.zip").write_bytes((SAMPLES / "chatgpt/export.zip").read_bytes()[:900])
    for name, cause in {
        "missing": "No such file",
        "empty": "no chats",
        "cut.zip": "cut short",
    }.items():
        _, [problem] = read_path(tmp_path / name)
        assert (problem.path, problem.fatal) == (str(tmp_path / name), True)
        assert cause in problem.reason


def test_other_files_in_a_folder_are_passed_over(tmp_path):
    (tmp_path / "photo.png").write_bytes(b"\x89PNG\0\0\0")
    (tmp_path / "settings.json").write_text('{\n"theme": "dark"\n}')
    (tmp_path / "named.txt").write_bytes((SAMPLES / "plain/chat.json").read_bytes())
    chats, problems = read_path(tmp_path)
    assert (len(chats), problems) == (1, [])
