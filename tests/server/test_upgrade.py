"""Two versions of chatmem on one data directory."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest

import chatmem
from tests.support.home import CHATMEM, wait_until
from tests.support.processes import daemon_of
from tests.support.relay import Relay


@pytest.fixture
def newer(home):
    """The command of a copy of this chatmem that calls itself 99.0.0."""
    venv.create(folder := home.root / "newer", symlinks=True)
    packages = folder / f"lib/python3.{sys.version_info.minor}/site-packages"
    shutil.copytree(Path(chatmem.__file__).parent, packages / "chatmem")
    source = packages / "chatmem/__init__.py"
    source.write_text(source.read_text().replace(chatmem.__version__, "99.0.0"))
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    home.configure(f"embedding_model = '{home.root}'")
    return [folder / "bin/python", "-m", "chatmem"]


def running_version(home):
    return (home.data / "run/daemon.version").read_text()


@pytest.mark.slow
def test_a_newer_one_takes_over_without_failing_a_call_and_stays(home, newer):
    enough, said = Event(), []

    def write():
        with Relay(home) as relay:
            opened = {"conversation_id": relay.record("0")["conversation_id"]}
            while not enough.is_set():
                relay.record(text := str(len(said) + 1), **opened)
                said.append(text)

    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(write)
        try:
            wait_until(lambda: said or writer.done())
            subprocess.run([*newer, "list"], env=home.env, check=True, capture_output=True)
            before = len(said)
            wait_until(lambda: len(said) > before + 3 or writer.done())
        finally:
            enough.set()
    writer.result()
    assert [message["content"] for message in home.exported()[0]["messages"]] == ["0", *said]
    assert running_version(home) == "99.0.0"

    home.run("stop")
    home.run("list")
    assert running_version(home) == "99.0.0"
    home.run("stop")
    shutil.rmtree(home.root / "newer/lib")
    home.run("list")
    assert running_version(home) == chatmem.__version__


@pytest.mark.slow
def test_a_service_takes_over_and_becomes_the_newer_one_in_the_same_process(home, newer):
    home.run("list")
    with subprocess.Popen(
        [CHATMEM, "daemon"], env=home.env | {"CHATMEM_SERVICE": "1"}, stderr=subprocess.DEVNULL
    ) as service:
        try:
            wait_until(lambda: home.json("status")["daemon"]["pid"] == service.pid)
            subprocess.run([*newer, "list"], env=home.env, check=True, capture_output=True)
            wait_until(lambda: home.json("status")["daemon"]["pid"] == service.pid)
            assert (running_version(home), daemon_of(home).pid) == ("99.0.0", service.pid)
        finally:
            service.terminate()
    assert service.returncode == 0
