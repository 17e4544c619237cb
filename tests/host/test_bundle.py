"""Using what a bundle carries. packaging/check does this with the real Postgres."""

import os
import shutil
import subprocess

import pytest

from chatmem.host import bundle
from chatmem.host.postgres.account import Account
from chatmem.host.postgres.programs import ensure_runtime, installed_runtime
from chatmem.index.model_files import TOKENIZER, ModelFiles
from chatmem.records.errors import Unavailable
from tests.support import CACHE
from tests.support.conda import conda_package


@pytest.fixture(autouse=True)
def _carried(tmp_path, monkeypatch):
    monkeypatch.setattr(bundle, "CARRIED", tmp_path / "a bundle #1")


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


def carry(version):
    """A conda package whose `postgres` prints its version."""
    folder = bundle.postgres_folder(99)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    names = ["bin/postgres", "bin/initdb", "share/postgres.bki", "share/extension/vector.control"]
    files = dict.fromkeys(names, f"#!/bin/sh\necho {version}\n".encode())
    return conda_package(folder, "postgresql", version, files)


def install(cache, progress=lambda *_: None):
    return ensure_runtime(cache, 99, Account(os.geteuid(), os.getegid()), progress)


def version_of(programs):
    return subprocess.check_output([programs / "postgres"], text=True).strip()


def test_carried_packages_are_installed_once_and_serve_other_copies_of_chatmem(cache):
    carry("99.1")
    stages = []
    programs = install(cache, lambda doing, *_: stages.append(doing))
    assert (version_of(programs), set(stages)) == ("99.1", {"Installing Postgres 99"})
    assert install(cache, pytest.fail) == programs
    shutil.rmtree(bundle.CARRIED)
    assert install(cache, pytest.fail) == programs
    assert installed_runtime(cache, 99) == programs.parent


def test_an_upgrade_brings_its_postgres_and_removes_the_old_one_once_it_is_idle(cache):
    carry("99.1")
    old = install(cache)
    carry("99.2")
    waiting = {"executable": "/bin/sh", "stdin": subprocess.PIPE}
    with subprocess.Popen([old / "postgres"], **waiting):
        assert (version_of(install(cache)), version_of(old)) == ("99.2", "99.1")
    assert version_of(install(cache)) == "99.2"
    assert not old.parent.exists()


def test_a_damaged_bundle_says_so_and_costs_no_working_postgres(cache):
    carry("99.1")
    old = install(cache)
    carry("99.2").write_bytes(b"cut short")
    with pytest.raises(Unavailable, match="damaged, so install it again"):
        install(cache)
    assert version_of(old) == "99.1"


def test_the_carried_model_is_read_in_place_unless_it_is_damaged(cache):
    downloaded = ModelFiles(CACHE / "models")
    downloaded.download()
    carried = shutil.copytree(downloaded.folder, bundle.models_folder() / downloaded.folder.name)
    files = ModelFiles(cache)
    files.download()
    assert (files.folder, cache.exists()) == (carried, False)
    assert list(carried.parent.iterdir()) == [carried]
    (carried / TOKENIZER).write_text("{}")
    assert ModelFiles(cache).folder.parent == cache
