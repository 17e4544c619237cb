"""One run of the Postgres server, and the part of that which every platform shares."""

import time
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from chatmem.host.account import Account

LEFTOVER_SECONDS = 30
SETTINGS = {
    "max_connections": "30",
    "shared_buffers": "64MB",
    "timezone": "UTC",
    # A recycled log file would keep old text beyond the reach of a scrub.
    "wal_recycle": "off",
    # Otherwise the text of a failing row would reach the log.
    "log_error_verbosity": "terse",
    "log_min_error_statement": "panic",
    "log_checkpoints": "off",
}


@dataclass
class Server(ABC):
    programs: Path
    data: Path
    account: Account
    log: Path
    # How to connect, once it has started.
    address: dict[str, str] = field(default_factory=dict)

    @abstractmethod
    def start(self) -> bool:
        """Wait until it takes connections. Returns False if it gives up."""

    @abstractmethod
    def is_alive(self) -> bool: ...

    @abstractmethod
    def stop(self) -> None: ...

    @staticmethod
    @abstractmethod
    def serves(process: psutil.Process, data: Path) -> bool:
        """Whether it is that directory's server, and not another process with the same id."""

    @staticmethod
    @abstractmethod
    def interrupt(process: psutil.Process, data: Path) -> None:
        """Ask for a fast shutdown."""

    @classmethod
    def stop_leftover(cls, data: Path) -> None:
        with suppress(psutil.Error, IndexError, ValueError, OSError):
            process = psutil.Process(int(pid_file(data)[0]))
            if cls.serves(process, data):
                cls.interrupt(process, data)
                deadline = time.monotonic() + LEFTOVER_SECONDS
                while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                    if time.monotonic() > deadline:
                        process.kill()
                    time.sleep(0.02)


def pid_file(data: Path) -> list[str]:
    try:
        text = (data / "postmaster.pid").read_text(errors="replace")
    except FileNotFoundError:
        return []
    return [line.strip() for line in text.split("\n")]
