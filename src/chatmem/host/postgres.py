"""The embedded Postgres server: starting it, reviving it and stopping it."""

import os
import shutil
import signal
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from chatmem.host import cluster
from chatmem.host.account import Account, postgres_account
from chatmem.host.locks import FileLock
from chatmem.host.paths import Paths, make_private, socket_directory
from chatmem.host.runtime import Progress, ensure_runtime
from chatmem.records.errors import Unavailable

_PORT = "5432"  # Only names the socket file: nothing listens on TCP.
_SETTINGS = {
    "listen_addresses": "",
    "port": _PORT,
    "unix_socket_permissions": "0700",
    "max_connections": "30",
    "shared_buffers": "64MB",
    "default_toast_compression": "lz4",
    "timezone": "UTC",
    # A recycled log file would keep old text beyond the reach of a scrub.
    "wal_recycle": "off",
    # A backend that is busy when its server is killed would otherwise delay the restart.
    "client_connection_check_interval": "1s",
    # Otherwise the text of a failing row would reach the log.
    "log_error_verbosity": "terse",
    "log_min_error_statement": "panic",
    "log_checkpoints": "off",
}
_LEFTOVER_SECONDS = 30
_LOG_BYTES = 1_000_000


class EmbeddedPostgres:
    def __init__(self, paths: Paths, progress: Progress) -> None:
        self._paths = paths
        self._progress = progress
        self._log = Path(paths.run, "postgres.log")
        self._guard = threading.Lock()
        self._ownership: FileLock | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._address: dict[str, str] = {}
        self._stopped = False

    def ensure_running(self) -> dict[str, str]:
        """Start the server unless it runs, and return how to connect to it."""
        with self._guard:
            if self._process is None or self._process.poll() is not None:
                try:
                    self._start()
                except OSError as error:
                    raise Unavailable(
                        f"cannot set up the database: {error}. Check that there is free disk "
                        "space, and that CHATMEM_HOME and CHATMEM_CACHE can be written to."
                    ) from None
            return self._address

    def trim_log(self) -> None:
        """By copying, since a running server keeps the file open."""
        with suppress(OSError):
            if self._log.stat().st_size > _LOG_BYTES:
                shutil.copyfile(self._log, f"{self._log}.1")
                os.truncate(self._log, 0)

    def stop(self) -> None:
        self._stopped = True
        if self._process:
            self._process.send_signal(signal.SIGINT)
            self._process.wait()
        if self._ownership:
            self._ownership.release()

    def _start(self) -> None:
        entry = Path(self._paths.postgres)
        account = postgres_account(entry)
        home = cluster.settle_home(entry, account)
        self._own(home)
        data = home / "data"
        major = cluster.major_version(data)
        programs = ensure_runtime(Path(self._paths.cache), major, account, self._progress)
        if not data.exists():
            self._progress("Creating the database", 0, 0)
            cluster.create(data, programs, account)
        self._progress("Starting the database", 0, 0)
        sockets = socket_directory(str(home))
        make_private(sockets, (account.uid, account.gid))
        _stop_leftover(data)
        deadline = time.monotonic() + _LEFTOVER_SECONDS
        while complaint := self._launch(programs, data, sockets, account):
            # The workers of a killed server take a moment to notice and leave.
            if "still in use" not in complaint or time.monotonic() > deadline:
                raise Unavailable(
                    f"Postgres could not open {data}, which was left as it is: {complaint} "
                    f"The whole log is {self._log}. If the disk is full, free some space. If the "
                    "files are damaged, move that folder away and `chatmem restore` a backup."
                )
            time.sleep(0.1)
        self._address = {"host": sockets, "port": _PORT, "user": cluster.SUPERUSER}

    def _own(self, home: Path) -> None:
        if self._ownership is None:
            lock = FileLock(str(home / "owner.lock"))
            if not lock.acquire(wait=False):
                raise Unavailable(
                    f"the database in {home} is in use from another data directory that links "
                    "to it. Stop that chatmem first."
                )
            self._ownership = lock

    def _launch(self, programs: Path, data: Path, sockets: str, account: Account) -> str | None:
        """Start the server and wait for it. Returns its last words if it gives up."""
        if self._stopped:
            raise Unavailable("chatmem is stopping. Try again in a moment.")
        # No server is alive, but a zombie or a reused pid would make these look current.
        (data / "postmaster.pid").unlink(missing_ok=True)
        Path(sockets, f".s.PGSQL.{_PORT}.lock").unlink(missing_ok=True)
        self.trim_log()
        settings = _SETTINGS | {"unix_socket_directories": f'"{sockets}"'}
        options = [f"--{name}={value}" for name, value in settings.items()]
        with self._log.open("a+b") as log:
            start = log.tell()
            self._process = subprocess.Popen(
                [programs / "postgres", "-D", data, *options],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=cluster.ENVIRONMENT,
                start_new_session=True,
                **account.process_options(),
            )
            while self._process.poll() is None:
                if _pid_file(data)[7:8] == ["ready"]:
                    return None
                time.sleep(0.01)
            log.seek(start)
            return " ".join(log.read().decode(errors="replace").split())[-500:] or "it was killed."


def stop_orphan(paths: Paths) -> None:
    """Stop the server that a killed daemon left behind, if there is one."""
    home = Path(paths.postgres)
    lock = FileLock(str(home / "owner.lock"))
    if home.is_dir() and lock.acquire(wait=False):
        try:
            _stop_leftover(home / "data")
        finally:
            lock.release()


def _stop_leftover(data: Path) -> None:
    with suppress(psutil.Error, IndexError, ValueError, OSError):
        process = psutil.Process(int(_pid_file(data)[0]))
        _, flag, directory, *_ = process.cmdline()
        if flag == "-D" and os.path.samefile(directory, data):
            process.send_signal(signal.SIGINT)
            deadline = time.monotonic() + _LEFTOVER_SECONDS
            while process.status() != psutil.STATUS_ZOMBIE:
                if time.monotonic() > deadline:
                    process.kill()
                time.sleep(0.02)


def _pid_file(data: Path) -> list[str]:
    try:
        text = (data / "postmaster.pid").read_text(errors="replace")
    except FileNotFoundError:
        return []
    return [line.strip() for line in text.split("\n")]
