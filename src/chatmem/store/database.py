"""Connections that outlive a crash of the server behind them."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import psycopg
from psycopg_pool import ConnectionPool, PoolClosed, PoolTimeout

from chatmem.records.errors import RESTORE, Unavailable
from chatmem.store import shared_server
from chatmem.store.migrate import migrate, refuse_if_newer
from chatmem.store.sql import Connection, rows, value

T = TypeVar("T")
_Pool = ConnectionPool[Connection]

_CONNECTIONS = 8
_RECOVERY_SECONDS = 60
_DAMAGE = (
    psycopg.errors.DataCorrupted,
    psycopg.errors.IndexCorrupted,
    psycopg.errors.UndefinedFile,
)
_DISK_FULL = "the disk is full. Free some space, then try again."


class _ConnectionLost(Unavailable):
    pass


class Database:
    def __init__(
        self,
        ensure_running: Callable[[], dict[str, str]],
        before_migration: Callable[[Connection], object] | None = None,
        *,
        is_shared: bool = False,
    ) -> None:
        """`ensure_running` starts the server if need be, and returns its connection options."""
        self._ensure_running = ensure_running
        self._before_migration = before_migration
        # Other daemons may be using it too.
        self.is_shared = is_shared
        self._has_opened = False
        self._guard = threading.Lock()
        self._pool: _Pool | None = None
        self._closed = False

    @classmethod
    def at(cls, url: str, before_migration: Callable[[Connection], object]) -> "Database":
        options = shared_server.options_from(url)
        return cls(lambda: options, before_migration, is_shared=True)

    def read(self, work: Callable[[Connection], T]) -> T:
        """Run `work`, and again if the server dies under it."""
        deadline = time.monotonic() + _RECOVERY_SECONDS
        while True:
            try:
                with self._connection() as connection:
                    return work(connection)
            except _ConnectionLost:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.05)

    def write(self, work: Callable[[Connection], T]) -> T:
        """Run `work` in a transaction, after other writers. A repeat must do no harm."""

        def in_turn(connection: Connection) -> T:
            with connection.transaction():
                rows(connection, "take_write_turn")
                if self.is_shared:
                    refuse_if_newer(value(connection, "last_migration"))
                return work(connection)

        return self.read(in_turn)

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """One unchanging view, on a connection of its own: its reader may be slow."""
        with self.own_connection() as connection, connection.transaction():
            rows(connection, "use_one_snapshot")
            yield connection

    @contextmanager
    def own_connection(self) -> Iterator[Connection]:
        self.read(lambda connection: rows(connection, "epoch"))
        try:
            with _connect(self._options()) as connection:
                yield connection
        except psycopg.errors.DiskFull:
            raise Unavailable(_DISK_FULL) from None
        except _DAMAGE:
            raise Unavailable(f"the database is damaged. {RESTORE}") from None
        except psycopg.OperationalError as error:
            if not _is_lost(error):
                raise
            raise Unavailable("the database stopped answering. Try again.") from error

    @contextmanager
    def duty(self, name: str) -> Iterator[bool]:
        """Whether this daemon, of all that share the database, is the one to do this now."""
        with self.own_connection() as connection:
            yield bool(rows(connection, "try_duty", duty=name)[0][0])

    def close(self) -> None:
        self._closed = True
        if self._pool:
            self._pool.close()

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        pool = None
        try:
            pool = self._current_pool()
            with pool.connection() as connection:
                yield connection
        except psycopg.errors.DiskFull:
            raise Unavailable(_DISK_FULL) from None
        except _DAMAGE:
            raise Unavailable(f"the database is damaged. {RESTORE}") from None
        except (PoolClosed, PoolTimeout) as error:
            # A pool that cannot grow in time is either busy or facing a dead server.
            self._ensure_running()
            raise _ConnectionLost("the database is too busy. Try again.") from error
        except psycopg.OperationalError as error:
            if not _is_lost(error):
                raise
            self._discard(pool)
            raise _ConnectionLost("the database does not answer. Try again.") from error

    def _options(self) -> dict[str, Any]:
        given = {} if self.is_shared else {"dbname": "postgres"}
        given |= self._ensure_running()
        # A plan cached while a table was small would go on scanning all of it.
        options = f"{given.get('options', '')} -c plan_cache_mode=force_custom_plan"
        return given | {"client_encoding": "UTF8", "autocommit": True, "options": options}

    def _current_pool(self) -> _Pool:
        with self._guard:
            if self._closed:
                raise Unavailable("chatmem is stopping. Try again in a moment.")
            if self._pool is None:
                options = self._options()
                self._prepare(options)
                self._pool = ConnectionPool(
                    kwargs=options, min_size=1, max_size=_CONNECTIONS, timeout=1, open=True
                )
            return self._pool

    def _prepare(self, options: dict[str, Any]) -> None:
        try:
            with _connect(options) as connection:
                if self.is_shared:
                    shared_server.require_fit(connection)
                migrate(connection, self._before_migration)
        except psycopg.Error as error:
            # A server that has worked is waited for. One that never has is a wrong setting.
            if self._has_opened or not self.is_shared:
                raise
            raise shared_server.explain(error, options) from None
        self._has_opened = True

    def _discard(self, pool: _Pool | None) -> None:
        with self._guard:
            if pool is None or pool is not self._pool:
                return
            self._pool = None
        pool.close()


def _is_lost(error: psycopg.OperationalError) -> bool:
    return not error.sqlstate or error.sqlstate.startswith(("08", "57P"))


def _connect(options: dict[str, Any]) -> Connection:
    return psycopg.connect(**options)
