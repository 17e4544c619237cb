"""A full disk, a wiped cache, and no network."""

import os
import shutil
import subprocess
from contextlib import suppress
from uuid import uuid4

import pytest

from tests.support import CACHE, SAMPLES, require_program, require_root
from tests.support.home import CHATMEM, wait_until
from tests.support.relay import OPENING, Relay

pytestmark = pytest.mark.slow


@pytest.fixture
def small_disk(home):
    require_root("to mount a small disk")
    (disk := home.root / "disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=160m,mode=711", "small", disk], check=True)
    home.move_data(disk / "data")
    yield disk
    (disk / "ballast").unlink(missing_ok=True)
    home.run("stop", expect=None)
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_refuses_writes_loses_none_and_is_recovered_from(home, small_disk):
    with Relay(home) as relay:
        opened = {"conversation_id": relay.record("first")["conversation_id"]}
        acknowledged, refusals = ["first"], []
        with suppress(OSError), (small_disk / "ballast").open("wb", buffering=0) as ballast:
            while True:
                ballast.write(bytes(1 << 16))
        while len(refusals) < 3:
            text = " ".join(uuid4().hex for _ in range(2000))
            arguments = {"role": "user", "content": text, **OPENING, **opened}
            reply = relay.request("tools/call", name="record_message", arguments=arguments)
            if reply.get("isError"):
                refusals.append(reply["content"][0]["text"])
            else:
                acknowledged.append(text)
        assert all("disk is full" in refusal for refusal in refusals), refusals
        assert "✗ disk" in home.run("doctor", expect=1).stdout
        home.run("stop")
        home.run("list", expect=None)

        (small_disk / "ballast").unlink()
        last = relay.record("afterwards", **opened)
        assert wait_until(lambda: relay.found("afterwards")) == [last["message_id"]]
    contents = [message["content"] for message in home.exported()[0]["messages"]]
    assert contents == [*acknowledged, "afterwards"]
    assert "they agree with what is stored" in home.run("doctor", "--deep", expect=None).stdout


def test_a_cache_that_is_wiped_under_a_running_daemon_is_fetched_again(home):
    home.env["CHATMEM_CACHE"] = str(cache := home.root / "cache")
    with Relay(home) as relay:
        first = relay.record("before the wipe")
        home.wait_for_embeddings()
        shutil.rmtree(cache)
        second = relay.record("after the wipe")
        assert len(home.exported()) == 2
        home.run("stop")
        home.run("init")
        assert set(relay.found("wipe")) == {first["message_id"], second["message_id"]}
    assert home.json("doctor")["ok"]


def test_with_only_loopback_it_does_its_whole_main_job(home, postgres):
    require_root("to make a network namespace")
    unshare = require_program("unshare", "install util-linux")
    home.env |= {"chatmem": CHATMEM, "samples": str(SAMPLES), "CHATMEM_CACHE": str(CACHE)}
    job = """set -e
        "$chatmem" init --yes
        "$chatmem" sources enable claude-code "$samples/claude-code"
        echo '{"role": "user", "content": "My puppy keeps chewing the sofa."}' > chat.jsonl
        "$chatmem" import chat.jsonl
        until "$chatmem" status --json | grep -q '"pending_embeddings": 0'; do sleep 0.2; done
        echo '{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params":
            {"name": "search_history", "arguments": {"query": "dog destroying furniture"}}}' |
            tr -d '\n' | "$chatmem" mcp
        "$chatmem" backup backup.zip
        "$chatmem" doctor --deep"""
    done = subprocess.run(
        [unshare, "--net", "sh", "-c", job],
        env=home.env,
        cwd=home.root,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert '"snippet":"My puppy keeps chewing the sofa."' in done.stdout
    daemon = home.json("status")["daemon"]["pid"]
    assert os.readlink(f"/proc/{daemon}/ns/net") != os.readlink("/proc/self/ns/net")
