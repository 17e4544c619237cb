"""The daemon's log, which never holds the text of a chat."""

import logging
import traceback
from logging.handlers import RotatingFileHandler
from typing import Any

from chatmem.records.errors import Unavailable
from chatmem.records.limits import MEGABYTE


class _WithoutText(logging.Formatter):
    """An exception's message, or a library's arguments, may quote what was being handled."""

    def format(self, record: logging.LogRecord) -> str:
        ours = record.name.startswith("chatmem")
        message = record.getMessage() if ours else f"reported at line {record.lineno}"
        line = f"{self.formatTime(record)} {record.levelname} {record.name}: {message}"
        return f"{line}\n{self.formatException(record.exc_info)}" if record.exc_info else line

    def formatException(self, ei: Any) -> str:
        kind, error, frames = ei
        detail = f": {error}" if isinstance(error, Unavailable) else ""
        return "".join(traceback.format_tb(frames)) + getattr(kind, "__name__", "") + detail


def start_logging(path: str, *, also_stderr: bool) -> None:
    handlers: list[logging.Handler] = [RotatingFileHandler(path, maxBytes=MEGABYTE, backupCount=2)]
    if also_stderr:
        handlers.append(logging.StreamHandler())
    for handler in handlers:
        handler.setFormatter(_WithoutText())
    logging.basicConfig(level=logging.ERROR, handlers=handlers)
    logging.getLogger("chatmem").setLevel(logging.INFO)
