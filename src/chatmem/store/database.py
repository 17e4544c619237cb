"""Connections that outlive a crash of the server behind them."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Concatenate, ParamSpec, TypeVar

import psycopg
from psycopg_pool import ConnectionPool, PoolClosed, PoolTimeout

from chatmem.host import patience, progress
from chatmem.records.errors import RESTORE, Unavailable
from chatmem.store import shared_server, watching
from chatmem.store.migrate import migrate, refuse_if_newer
from chatmem.store.sql import Connection, rows, value
from chatmem.store.watching import Frozen, Server, Watched

P = ParamSpec("P")
T = TypeVar("T")
_Work = Callable[Concatenate[Connection, P], T]
_Pool = ConnectionPool[Watched]

_CONNECTIONS = 8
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
        # Replaced after each write of this daemon, so a reader can tell that there was none.
        self.last_write = object()
        self._has_opened = False
        self._guard = progress.PatientLock()
        self._pool: _Pool | None = None
        self._closed = False
        self._was_frozen = False

    @classmethod
    def at(cls, url: str, before_migration: Callable[[Connection], object]) -> "Database":
        options = shared_server.options_from(url)
        return cls(lambda: options, before_migration, is_shared=True)

    def read(self, work: _Work[P, T], /, *arguments: P.args, **options: P.kwargs) -> T:
        """Call `work` with a connection and the arguments, and again if the server dies."""
        self._refuse_if_still_frozen()
        deadline = None
        while True:
            try:
                with self._connection() as connection:
                    return work(connection, *arguments, **options)
            except _ConnectionLost:
                deadline = deadline or time.monotonic() + patience.one_wait()
                if time.monotonic() > deadline:
                    server = self._server()
                    finding = watching.look(server)
                    self._was_frozen = not finding.answers
                    raise watching.explain(server, finding) from None
                time.sleep(0.05)

    def write(self, work: _Work[P, T], /, *arguments: P.args, **options: P.kwargs) -> T:
        """As `read`, in a transaction and after other writers. A repeat must do no harm."""

        def locked(connection: Connection) -> T:
            with connection.transaction():
                rows(connection, "take_write_lock")
                if self.is_shared:
                    refuse_if_newer(value(connection, "last_migration"))
                return work(connection, *arguments, **options)

        try:
            return self.read(locked)
        finally:
            self.last_write = object()

    @contextmanager
    def snapshot(self, purpose: str = "an export or a sync") -> Iterator[Connection]:
        """One unchanging view, on a connection of its own, since it may be held for long."""
        with self.own_connection(purpose) as connection, connection.transaction():
            rows(connection, "use_one_snapshot")
            yield connection

    @contextmanager
    def own_connection(self, purpose: str = "its upkeep") -> Iterator[Connection]:
        """A connection outside the pool. `purpose` names it in the error of a call it blocks."""
        self.read(rows, "epoch")
        with self._explaining(), _connected(self._server(), purpose) as connection:
            yield connection

    @contextmanager
    def duty(self, name: str) -> Iterator[bool]:
        """Whether this daemon, of all that share the database, is the one to do this now."""
        with ExitStack() as held:
            # Under a throwaway task, so that polling for the duty does not count as progress.
            with progress.running(progress.Task()):
                connection = held.enter_context(self.own_connection(name))
                is_ours = bool(value(connection, "try_duty", duty=name))
            yield is_ours

    def close(self) -> None:
        self._closed = True
        if self._pool:
            self._pool.close()

    def _refuse_if_still_frozen(self) -> None:
        """Once one call has waited in vain for a frozen server, later calls fail quickly."""
        if self._was_frozen:
            server = self._server()
            if not watching.look(server).answers:
                raise server.frozen()
            self._was_frozen = False

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        pool = None
        try:
            with self._explaining():
                pool = self._current_pool()
                with pool.connection() as connection, _naming_stalls(connection):
                    yield connection
        except (PoolClosed, PoolTimeout) as error:
            # A pool that cannot grow in time is either busy or facing a dead server.
            self._ensure_running()
            raise _ConnectionLost("the database is too busy. Try again.") from error
        except _ConnectionLost:
            self._discard(pool)
            raise

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except Frozen:
            self._was_frozen = True
            raise
        except psycopg.errors.DiskFull:
            raise Unavailable(_DISK_FULL) from None
        except psycopg.errors.OutOfMemory:
            raise MemoryError from None
        except _DAMAGE:
            raise Unavailable(f"the database is damaged. {RESTORE}") from None
        except psycopg.OperationalError as error:
            if isinstance(error, PoolClosed | PoolTimeout) or not _is_lost(error):
                raise
            raise _ConnectionLost("Postgres stopped answering. Try again.") from error

    def _server(self) -> Server:
        options: dict[str, Any] = {"application_name": "chatmem"}
        if not self.is_shared:
            options |= {"dbname": "postgres", "connect_timeout": watching.connect_seconds()}
        options |= self._ensure_running()
        return Server(options | {"client_encoding": "UTF8", "autocommit": True}, self.is_shared)

    def _current_pool(self) -> _Pool:
        with self._guard:
            if self._closed:
                raise Unavailable("chatmem is stopping. Try again in a moment.")
            if self._pool is None:
                server = self._server()
                self._prepare(server)
                self._pool = ConnectionPool(
                    connection_class=Watched,
                    kwargs=server.options,
                    configure=lambda connection: connection.set_up(server),
                    min_size=1,
                    max_size=_CONNECTIONS,
                    timeout=1,
                    open=True,
                )
            return self._pool

    def _prepare(self, server: Server) -> None:
        try:
            with _connected(server, "an upgrade") as connection:
                if self.is_shared:
                    shared_server.require_fit(connection)
                with progress.long_work("Opening the database"):
                    migrate(connection, self._before_migration)
        except psycopg.Error as error:
            # A server that has worked is waited for. One that never has is a wrong setting.
            if self._has_opened or not self.is_shared:
                raise
            raise shared_server.explain(error, server.options) from None
        self._has_opened = True

    def _discard(self, pool: _Pool | None) -> None:
        if pool is None or pool is not self._pool:
            return
        with self._guard:
            if pool is not self._pool:
                return
            self._pool = None
        pool.close()


def _is_lost(error: psycopg.OperationalError) -> bool:
    return not error.sqlstate or error.sqlstate.startswith(("08", "57P"))


@contextmanager
def _connected(server: Server, purpose: str) -> Iterator[Connection]:
    options: dict[str, Any] = server.options | {"application_name": watching.NAME_PREFIX + purpose}
    with Watched.connect(**options) as connection, _naming_stalls(connection):
        connection.set_up(server)
        yield connection


@contextmanager
def _naming_stalls(connection: Watched) -> Iterator[None]:
    try:
        yield
    except psycopg.Error:
        if connection.stall:
            raise connection.stall from None
        raise
