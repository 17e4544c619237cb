"""A memory with something of every kind in it."""

from chatmem.records.requests import ForgetRequest, PolicyChange
from tests.support import SAMPLES
from tests.support.chats import chat, import_path
from tests.support.notes import Noted


def fill(memory):
    """Returns a chat that has been forgotten."""
    for sample in ("claude-code", "chatgpt"):
        import_path(memory, SAMPLES / sample)
    Noted(
        memory, "tab\tback\\slash\n\\.\n", "连接超时 🙂", title="Odd text", project="/code/acme"
    ).to_markdown()
    memory.import_chats([forgotten := chat("Zanzibar is a secret.")])
    memory.forget(ForgetRequest.parse({"conversation_ids": [forgotten.conversation.id]}))
    memory.change_policy(PolicyChange(projects=["acme"], redaction=False))
    return forgotten
