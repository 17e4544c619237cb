"""One private memory for all of your AI chats. Every submodule is private."""

__version__ = "0.4.0"
__all__ = ["__version__"]
