"""The pinned builds of Postgres: checking, downloading and unpacking them."""

import hashlib
import os
import re
import subprocess
import sys
from http.server import BaseHTTPRequestHandler

import pytest

from chatmem.host.postgres import downloading, pins
from chatmem.host.postgres.account import Account
from chatmem.host.postgres.programs import ensure_runtime
from chatmem.host.postgres.unpacking import unpack
from chatmem.records.errors import Unavailable
from scripts import pin_postgres
from tests.support import CACHE
from tests.support.conda import PLACEHOLDER, conda_package
from tests.support.stand_ins import serving

CONTENT = b"the right file"
PACKAGE = pins.Package("noarch/a-1-0.conda", len(CONTENT), hashlib.sha256(CONTENT).hexdigest())
MODULES = ("amcheck", "dict_snowball", "pg_trgm", "plpgsql", "vector")
FILES = {
    "bin/tool": b"\1" + PLACEHOLDER + b"/a:" + PLACEHOLDER + b"/b\0after",
    "share/tool.conf": b"home = " + PLACEHOLDER + b"/share\n",
    "lib/libtool.so.1": b"plain",
    "lib/libtool.so": "libtool.so.1",
}


class _Channel(BaseHTTPRequestHandler):
    def do_GET(self):
        status, body = self.server.answers.pop(0)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def answers(monkeypatch, tmp_path_factory):
    """What a stand-in for conda-forge will answer, in turn."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving(_Channel, answers=[]) as server:
        channel = tmp_path_factory.mktemp("channel") / "channel.txt"
        channel.write_text(f"http://{server.address}")
        monkeypatch.setattr(downloading, "CHANNEL_FILE", channel)
        yield server.answers


def download(folder, progress=lambda *_: None):
    return list(downloading.download([PACKAGE], folder, progress))


def test_the_pins_are_as_the_script_writes_them():
    table = pins.read()
    assert pins.FILE.read_text() == pin_postgres.as_text(table)
    assert "linux-64" in table
    for platform, by_major in table.items():
        assert tuple(by_major) == pin_postgres.majors(platform)
        for major, packages in by_major.items():
            names = " ".join(package.file_name for package in packages)
            assert f"postgresql-{major}." in names
            assert "pgvector-" in names
            assert all(re.fullmatch("[0-9a-f]{64}", package.sha256) for package in packages)
    assert all(each.path.endswith(".conda") for rows in table["linux-64"].values() for each in rows)


def test_a_download_is_retried_and_then_kept(answers, tmp_path):
    (tmp_path / PACKAGE.file_name).write_bytes(CONTENT[:4])
    answers += [(503, b""), (200, CONTENT)]
    seen = []
    [file] = download(tmp_path, lambda *amounts: seen.append(amounts))
    assert (file.read_bytes(), seen[-1], answers) == (CONTENT, (len(CONTENT),) * 2, [])
    assert download(tmp_path) == [file]


@pytest.mark.parametrize("body", [b"the wrong file", b"", CONTENT + b" and more"])
def test_a_wrong_checksum_is_refused_by_name(answers, tmp_path, body):
    answers.append((200, body))
    with pytest.raises(
        Unavailable, match=f"a-1-0.conda does not have the SHA-256 {PACKAGE.sha256}"
    ):
        download(tmp_path)
    assert not any(tmp_path.iterdir())


def test_a_proxy_that_cannot_be_used_is_named(answers, tmp_path, monkeypatch):
    monkeypatch.setenv("all_proxy", "socks://127.0.0.1:1")
    with pytest.raises(Unavailable, match="all_proxy is not a proxy"):
        download(tmp_path)


def test_unpacking_fills_in_the_prefix_and_leaves_out_headers(tmp_path):
    prefix = tmp_path / "a folder é"
    unpack(conda_package(tmp_path, "tool", "1", FILES | {"include/tool.h": b""}), prefix)
    program = (prefix / "bin/tool").read_bytes()
    assert program.startswith(b"\1%b/a:%b/b\0" % (bytes(prefix), bytes(prefix)))
    assert program.index(b"after") == FILES["bin/tool"].index(b"after")
    assert (prefix / "share/tool.conf").read_bytes() == b"home = %b/share\n" % bytes(prefix)
    assert os.readlink(prefix / "lib/libtool.so") == "libtool.so.1"
    assert os.access(prefix / "bin/tool", os.X_OK)
    assert not (prefix / "include").exists()


def test_both_installers_write_the_same_files(tmp_path):
    package, prefix = conda_package(tmp_path, "tool", "1", FILES), tmp_path / "prefix"
    # In a child, since py-rattler can crash as it exits.
    script = (
        "import os, pathlib, sys; from chatmem.host.postgres.rattler_installer import *; "
        "file, *rest = map(pathlib.Path, sys.argv[1:]); install_files([file], *rest); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script, package, prefix, tmp_path / "cache"], check=True)
    theirs = prefix.rename(tmp_path / "theirs")
    unpack(package, prefix)
    for name in FILES:
        assert (prefix / name).read_bytes() == (theirs / name).read_bytes()


def test_a_prefix_that_does_not_fit_is_refused(tmp_path):
    with pytest.raises(ValueError, match="shorter CHATMEM_CACHE"):
        unpack(conda_package(tmp_path, "tool", "1", FILES), tmp_path / ("x" * 250))


@pytest.mark.parametrize("files", [{"../outside": b"x"}, {"up": "..", "up/outside": b"x"}])
def test_a_package_cannot_write_outside_its_prefix(tmp_path, files):
    with pytest.raises(ValueError, match="outside its package"):
        unpack(conda_package(tmp_path, "tool", "1", files), tmp_path / "prefix")
    assert not (tmp_path / "outside").exists()


@pytest.mark.slow
@pytest.mark.skipif(pins.this_platform() != "linux-64", reason="only its pins leave any out")
@pytest.mark.parametrize("major", [16, 17, 18])
def test_the_server_needs_nothing_of_the_system_but_glibc(major):
    programs = ensure_runtime(CACHE, major, Account(os.geteuid(), os.getegid()), lambda *_: None)
    modules = [programs.parent / f"lib/{name}.so" for name in MODULES]
    tools = [programs / name for name in ("postgres", "initdb", "pg_ctl", "pg_dump", "pg_upgrade")]
    listing = subprocess.check_output(["ldd", *tools, *modules], text=True)
    loaded = re.findall(r"\t(\S+) => (.*)", listing)
    outside = {name for name, place in loaded if not place.startswith(str(programs.parent))}
    assert {name.partition(".")[0] for name in outside} <= {
        *("libc", "libdl", "libm", "libpthread", "libresolv", "librt", "libutil")
    }
