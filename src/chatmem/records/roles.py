"""Who wrote a message."""

ROLES = ("user", "assistant", "system", "tool")

_SPELLINGS = {role: role for role in ROLES} | {
    "human": "user",
    "ai": "assistant",
    "model": "assistant",
    "bot": "assistant",
    "function": "tool",
}


def standard_role(role: str) -> str:
    """One of the four roles where the spelling is known. Any other role is kept."""
    return _SPELLINGS.get(role.strip().lower(), role.strip())
