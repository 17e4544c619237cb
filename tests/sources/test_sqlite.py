import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing, contextmanager

import pytest

from chatmem.sources import sqlite
from chatmem.sources.source_file import SourceFile
from tests.support import SAMPLES
from tests.support.chats import read_path
from tests.support.rereading import execute, said

# Connections of one process share their locks and memory, so the client needs its own.
CLIENT = """
import sqlite3, sys
connection = sqlite3.connect(sys.argv[1], isolation_level=None, timeout=0)
for statement in sys.stdin:
    print(connection.execute(statement).fetchall(), flush=True)
connection.close()
"""


@contextmanager
def client(path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", CLIENT, path], **pipes) as process:

        def run(statement):
            print(statement, file=process.stdin, flush=True)
            return process.stdout.readline().strip()

        yield run


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "odd ?#% name" / "chats.db"
    path.parent.mkdir()
    execute(path, "PRAGMA journal_mode = WAL")
    execute(path, "CREATE TABLE t AS SELECT 1 AS n")
    return path


def numbers(path):
    """Also checks that reading leaves the folder as it was."""

    def folder():
        return {f.name: (f.read_bytes(), f.stat().st_mtime_ns) for f in path.parent.iterdir()}

    before = folder()
    with sqlite.opened(SourceFile.on_disk(path)) as database:
        found = [row["n"] for row in database.rows("SELECT n FROM t")]
        assert folder() == before
    assert folder() == before
    return found


def test_a_closed_database_gets_no_files_beside_it(path):
    assert list(path.parent.iterdir()) == [path]
    assert numbers(path) == [1]


def test_a_live_writers_commits_are_seen_and_it_is_not_held_up(path):
    with client(path) as run:
        for statement in ("INSERT INTO t VALUES (2)", "BEGIN", "INSERT INTO t VALUES (3)"):
            run(statement)
        assert numbers(path) == [1, 2]
        run("COMMIT")
        with sqlite.opened(SourceFile.on_disk(path)) as database:
            assert len(database.rows("SELECT n FROM t")) == 3
            assert run("PRAGMA wal_checkpoint(TRUNCATE)") == "[(0, 0, 0)]"
        assert numbers(path) == [1, 2, 3]


@pytest.mark.parametrize("lost", ["nothing", "*-shm"])
def test_the_log_that_a_crash_left_is_read(path, tmp_path, lost):
    with client(path) as run:
        run("INSERT INTO t VALUES (2)")
        shutil.copytree(path.parent, tmp_path / "crashed", ignore=shutil.ignore_patterns(lost))
    assert numbers(tmp_path / "crashed" / path.name) == [1, 2]


def test_a_lock_is_an_error_that_passes(path, monkeypatch):
    monkeypatch.setattr(sqlite, "_LOCK_SECONDS", 0.01)
    execute(path, "PRAGMA journal_mode = DELETE")
    with client(path) as run:
        run("BEGIN EXCLUSIVE")
        with pytest.raises(OSError, match="locked by its program"):
            numbers(path)
    assert numbers(path) == [1]


def test_a_damaged_database_is_reported_and_another_programs_is_not_claimed(path, tmp_path):
    assert [problem.reason[:17] for problem in read_path(path)[1]] == ["not a chat format"]
    whole = (SAMPLES / "opencode/v1/opencode.db").read_bytes()
    (tmp_path / "opencode.db").write_bytes(whole[:1500])
    [problem] = read_path(tmp_path / "opencode.db")[1]
    assert problem.reason == "cannot be read: the database is damaged"


def test_a_database_in_a_zip_is_read_and_its_log_reported(tmp_path):
    path = shutil.copy(SAMPLES / "opencode/v2/opencode.db", tmp_path)
    with closing(sqlite3.connect(path)) as live, zipfile.ZipFile(tmp_path / "z.zip", "w") as packed:
        live.executescript("PRAGMA journal_mode = WAL; CREATE TABLE later(n)")
        for name in ("opencode.db", "opencode.db-wal"):
            packed.write(tmp_path / name, name)
    chats, [problem] = read_path(tmp_path / "z.zip")
    assert said(chats)[0] == ("user", "Pin the acerola base image.")
    assert "unzip it first" in problem.reason
