"""One private memory for all of your AI chats.

The names in `__all__` are public: they are what a reader for another chat format needs.
Every submodule is private.
"""

__version__ = "0.4.0"
__all__ = [
    "Bookmark",
    "Chat",
    "Conversation",
    "Draft",
    "Reader",
    "Skipped",
    "SourceFile",
    "__version__",
    "derive_id",
]

# The relay imports this package as it starts, so nothing is loaded until it is asked for.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from chatmem.sources.public import (
        Bookmark,
        Chat,
        Conversation,
        Draft,
        Reader,
        Skipped,
        SourceFile,
        derive_id,
    )


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'chatmem' has no attribute {name!r}")
    from chatmem.sources import public

    return getattr(public, name)
