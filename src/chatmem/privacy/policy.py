"""What a database is set to keep out."""

from dataclasses import dataclass, field

from chatmem.privacy.secrets import redact
from chatmem.records.chat import Conversation
from chatmem.records.text import storable


class _Clean(str):
    """Text that no policy would change. Any edit of it gives a plain string again."""


def marked_if_clean(text: str) -> str:
    """Lets another process do the search for secrets, which most texts pass."""
    return _Clean(text) if Policy().clean(text) == text else text


@dataclass(frozen=True)
class Policy:
    redaction: bool = True
    # Each excluded project as the user named it, with its key at that time.
    projects: dict[str, str] = field(default_factory=dict)
    sources: list[str] = field(default_factory=list)

    def clean(self, text: str) -> str:
        """The text as it may be stored."""
        if isinstance(text, _Clean):
            return str(text)
        return redact(storable(text)) if self.redaction else storable(text)

    def excludes(self, conversation: Conversation) -> bool:
        if conversation.source in self.sources or conversation.client_id in self.sources:
            return True
        names = [
            _slashed(name) for name in (conversation.project, conversation.project_key) if name
        ]
        for project, key in self.projects.items():
            if key == conversation.project_key:
                return True
            # The same rule as the project filter: the folder, one above it, or its last part.
            folder = _slashed(project)
            if any(name.startswith(folder) or name.endswith(f"/{folder}") for name in names):
                return True
        return False


def _slashed(path: str) -> str:
    return path.replace("\\", "/").rstrip("/") + "/"
