import pytest

from chatmem.sources.own_traffic import is_own_call


@pytest.mark.parametrize(
    ("name", "command", "own"),
    [
        ("mcp__chatmem__get_conversation", "", True),
        ("search_history", "", True),
        ("mcp__slack__list_conversations", "", False),
        ("Bash", "cd /tmp && CHATMEM_HOME=/x uvx chatmem forget 12ab", True),
        ("Bash", "grep 'chatmem search' README.md", False),
    ],
)
def test_what_counts_as_chatmems_own_call(name, command, own):
    assert is_own_call(name, {"command": command}) == own
