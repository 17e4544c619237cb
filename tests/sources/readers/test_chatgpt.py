import json

from tests.support.chats import exported, import_path, read_path


def export(nodes, **details):
    mapping = {
        key: {
            "parent": parent,
            "message": {
                "author": {"role": "user"},
                "create_time": 1.7e9 + second,
                "content": {"parts": [key]},
            },
        }
        for key, parent, second in nodes
    }
    return {"id": "chat", "mapping": mapping, **details}


def test_a_thread_thousands_deep_without_current_node(tmp_path):
    nodes = [(str(number), str(number - 1), 0) for number in range(3000)]
    (tmp_path / "f").write_text(json.dumps({"conversations": [export(reversed(nodes))]}))
    chats, _ = read_path(tmp_path / "f")
    assert [m.content for chat in chats for m in chat.messages] == [key for key, _, _ in nodes]


def test_overlapping_exports_merge_and_the_newer_title_wins(memory, tmp_path):
    first = [("a", None, 0), ("b", "a", 1), ("c", "b", 2)]
    older = export(first, current_node="c", title="Old", update_time=1.7e9)
    newer = export([*first, ("edit", "a", 3)], current_node="edit", title="New", update_time=1.8e9)
    for each in (newer, older):
        (tmp_path / "f").write_text(json.dumps([each]))
        import_path(memory, tmp_path / "f")
    [stored] = exported(memory)
    assert stored["title"] == "New"
    assert [message["content"] for message in stored["messages"]] == ["a", "b", "c", "edit"]
