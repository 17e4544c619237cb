"""How the daemon starts and ends, and who can reach it."""

import shutil
import stat
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from chatmem.host.paths import socket_directory
from tests.support.home import CHATMEM, Home, wait_until
from tests.support.processes import daemon_of, is_alive, kill, postgres_of, tree, wait_for_exit
from tests.support.relay import Relay

# Long enough for a daemon that wrongly takes itself for idle to leave: it looks every second.
_SEVERAL_IDLE_CHECKS = 2.5


@pytest.fixture(scope="module")
def shared_home():
    with Home() as home:
        # Too long for a socket, with what Postgres's settings and a shell would split at.
        home.move_data(home.root / ("long" * 40) / 'a b, "c" é')
        yield home


@pytest.fixture
def home(shared_home):
    yield shared_home
    shared_home.run("stop")
    shared_home.configure("")


@contextmanager
def foreground(home):
    with subprocess.Popen([CHATMEM, "daemon"], env=home.env, cwd=home.root) as daemon:
        try:
            yield daemon
        finally:
            daemon.kill()


def test_it_is_reached_only_through_private_sockets_or_loopback_and_stop_ends_an_orphan(home):
    home.run("list")
    daemon, postgres = daemon_of(home), postgres_of(home)
    listening = [
        {each.laddr.ip for each in process.net_connections("inet") if each.status == "LISTEN"}
        for process in (daemon, postgres)
    ]
    assert listening == [{"127.0.0.1"}, set()]
    for folder in (home.data / "run", (home.data / "postgres").resolve()):
        sockets = Path(socket_directory(str(folder)))
        assert any(path.is_socket() for path in sockets.iterdir())
        assert {stat.S_IMODE(path.stat().st_mode) for path in (folder, sockets)} == {0o700}

    kill(daemon)
    assert is_alive(postgres)
    assert not home.json("status")["daemon"]["running"]
    home.run("stop")
    assert not is_alive(postgres)


@pytest.mark.slow
def test_it_leaves_when_idle_but_not_while_a_relay_lives(home):
    home.configure("idle_minutes = 0.001")
    with Relay(home) as relay:
        relay.call("list_conversations")
        daemon, postgres = daemon_of(home), postgres_of(home)
        time.sleep(_SEVERAL_IDLE_CHECKS)
        assert is_alive(daemon)
    wait_for_exit(daemon, postgres)


@pytest.mark.slow
def test_it_stays_while_it_has_a_source_to_capture(home):
    home.configure('idle_minutes = 0.001\n[sources]\ncodex = ["~/.codex"]')
    with Relay(home) as relay:
        relay.call("list_conversations")
        daemon = daemon_of(home)
    time.sleep(_SEVERAL_IDLE_CHECKS)
    assert is_alive(daemon)


@pytest.mark.slow
def test_in_the_foreground_it_stays_alone_until_sigterm(home):
    home.configure("idle_minutes = 0.001")
    with foreground(home) as daemon:
        wait_until(lambda: home.json("status")["messages"] is not None)
        assert "already running" in home.run("daemon").stdout
        time.sleep(_SEVERAL_IDLE_CHECKS)
        assert home.json("status")["daemon"]["pid"] == daemon.pid
        postgres = postgres_of(home)
        daemon.terminate()
        assert daemon.wait(60) == 0
    assert not is_alive(postgres)


def test_sigterm_during_start_up_leaves_no_postgres(home):
    def started_postgres():
        with suppress(OSError, IndexError):
            return postgres_of(home)

    with foreground(home) as daemon:
        postgres = wait_until(started_postgres)
        daemon.terminate()
        assert daemon.wait(60) == 0
    assert not is_alive(postgres)


@pytest.mark.slow
def test_a_relay_outlives_a_bad_setting_and_stop(home):
    home.configure("idle_minutes = 'soon'")
    with Relay(home) as relay:
        assert "idle_minutes must be a number" in relay.refusal("list_conversations")
        home.configure("")
        conversation = relay.record("before")["conversation_id"]
        running = tree(daemon_of(home))
        assert home.json("stop") == {"stopped": True}
        wait_for_exit(*running)
        assert relay.contents(conversation) == ["before"]


@pytest.mark.slow
def test_it_leaves_when_nobody_can_reach_it(home):
    home.run("list")
    running = tree(daemon_of(home))
    shutil.rmtree(socket_directory(str(home.data / "run")))
    wait_for_exit(*running)
