"""Running a copy of chatmem 0.3's database, so that its own files are never changed."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from chatmem.host.locks import FileLock
from chatmem.host.paths import Paths, socket_directory, user_id
from chatmem.host.postgres import cluster
from chatmem.host.postgres.account import postgres_account
from chatmem.host.postgres.embedded import EmbeddedPostgres, stop_orphan
from chatmem.host.version_0_3 import refuse_if_running
from chatmem.records.errors import Unavailable

# These replace 0.3's settings files in the copy. Autovacuum would touch its table `chunks`.
_SETTINGS = {
    "postgresql.conf": "autovacuum = off\nfsync = off\n",
    "postgresql.auto.conf": "",
    "pg_hba.conf": "local all all trust\n",
}


@contextmanager
def running_copy(paths: Paths) -> Iterator[dict[str, str]]:
    """How to connect to a copy of its database."""
    scratch = Paths(os.path.join(paths.data, "moving"), paths.cache)
    with FileLock(os.path.join(paths.run, "moving.lock")):
        refuse_if_running(paths)
        _remove(scratch)
        server = EmbeddedPostgres(scratch, lambda *_: None)
        try:
            _copy(Path(paths.data, "pgdata"), scratch)
            refuse_if_running(paths)
            yield server.ensure_running()
        finally:
            server.stop()
            _remove(scratch)


def _copy(original: Path, scratch: Paths) -> None:
    scratch.prepare()
    account = postgres_account(Path(scratch.postgres))
    copy = cluster.settle_home(Path(scratch.postgres), account) / "data"
    try:
        shutil.copytree(original, copy, ignore=shutil.ignore_patterns("postmaster.*", ".s.PGSQL*"))
        for name, content in _SETTINGS.items():
            (copy / name).write_text(content)
    except OSError:
        raise Unavailable(
            f"could not copy {original}. Check that you can read it, and that the disk has room "
            "for a second copy; then run `chatmem init` again."
        ) from None
    copy.chmod(0o700)
    if account.uid != user_id():
        for path in [copy, *copy.rglob("*")]:
            shutil.chown(path, account.uid, account.gid)


def _remove(scratch: Paths) -> None:
    stop_orphan(scratch)
    home = os.path.realpath(scratch.postgres)
    for folder in (socket_directory(home), socket_directory(scratch.run), home, scratch.data):
        shutil.rmtree(folder, ignore_errors=True)
