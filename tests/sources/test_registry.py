import re
from importlib.metadata import entry_points
from pathlib import Path

from chatmem.sources.registry import readers
from tests.support.chats import read_path


def test_every_registered_reader_loads():
    assert set(readers()) == {point.name for point in entry_points(group="chatmem.readers")}


def test_the_manuals_reader_works_from_another_package(tmp_path, monkeypatch, request):
    manual = (Path(__file__).parents[2] / "docs/capture.md").read_text(encoding="utf-8")
    (tmp_path / "notebook_reader.py").write_text(re.search("```python(.*?)```", manual, re.S)[1])
    (package := tmp_path / "notebook_reader-1.dist-info").mkdir()
    (package / "METADATA").write_text("Name: notebook-reader\nVersion: 1\n")
    (package / "entry_points.txt").write_text(
        "[chatmem.readers]\nnotebook = notebook_reader:Notebook"
    )
    monkeypatch.syspath_prepend(tmp_path)
    readers.cache_clear()
    request.addfinalizer(readers.cache_clear)

    (tmp_path / "notes").write_text('{"notebook": "n1", "text": "hello"}')
    [found], _ = read_path(tmp_path / "notes")
    assert (found.conversation.client_id, found.messages[0].content) == ("notebook", "hello")
