"""The real commands, in separate homes."""

import json
import re
import socket

import pytest
import zstandard
from obstore.store import LocalStore

from tests.support.home import Home, wait_until
from tests.support.s3 import SECRET, s3_server

PASSPHRASE = "five random words are enough"
MARKERS = ["Zanzibar", "acme-rockets", "planted-client", "Planted title"]


@pytest.fixture(params=["folder", "bucket"])
def store(request, tmp_path):
    """Its URL, a way to its files, and the environment that reaches it."""
    if request.param == "folder":
        yield tmp_path / "my drive/vault", LocalStore(tmp_path), {}
        return
    with s3_server(tmp_path, "private") as (bucket, environment):
        yield "s3://private/my/vault", bucket, environment


def files_in(store):
    return {each["path"]: bytes(store.get(each["path"]).bytes()) for each in store.list().collect()}


def say(home, text):
    line = {"chatmem": 1, "messages": [{"role": "user", "content": text}], "title": MARKERS[3]}
    line |= {"project": f"/code/{MARKERS[1]}", "client_id": MARKERS[2]}
    return home.json("import", "--stdin", input=json.dumps(line))["conversation_ids"][0]


def hits(home, query):
    return [hit["snippet"] for hit in home.json("search", query, "--mode", "keyword")["hits"]]


@pytest.mark.slow
def test_two_homes_share_one_memory(store):
    url, files, environment = store
    with Home() as laptop, Home() as desktop:
        laptop.env |= environment | {"CHATMEM_SYNC_PASSPHRASE": PASSPHRASE}
        assert laptop.json("sync", "status") == {"connected": False, "problems": []}
        laptop.configure("sync_seconds = 3600")
        secret = say(laptop, "Zanzibar is where we launch.")
        made = laptop.json("sync", "init", url)
        assert made["sent"] == 1
        assert "already holds a vault" in refusal(desktop, environment, "init", url)

        before = files_in(files)
        assert "not the passphrase" in refusal(desktop, environment, "join", url)
        assert "not 00ff" in refusal(desktop, environment, "join", url, "--vault", "00ff")
        assert "holds no vault" in refusal(desktop, environment, "join", f"{url}/heads")
        if environment:
            wrong = environment | {"AWS_SECRET_ACCESS_KEY": "wrong"}
            assert "credentials were refused" in refusal(desktop, wrong, "join", url)
        assert (files_in(files), desktop.data.exists()) == (before, False)

        # Its daemon starts with no credentials in its environment, and syncs by itself.
        desktop.configure("sync_seconds = 0.2")
        say(desktop, "Madagascar is the fallback.")
        bare, desktop.env = desktop.env, desktop.env | environment
        desktop.run("sync", "join", url, "--vault", made["vault"][:8], input=f"{PASSPHRASE}\r\n")
        desktop.env = bare
        assert hits(desktop, "Zanzibar") == ["Zanzibar is where we launch."]
        assert laptop.run("sync", "now").stdout == "Received 1 message and sent 0.\n"
        assert laptop.exported() == desktop.exported()

        stored = files_in(files)
        everything = b"".join([*stored.values(), *map(str.encode, stored)])
        master_key = json.loads((laptop.data / "sync.json").read_text())["master_key"]
        for marker in [*MARKERS, secret, PASSPHRASE, master_key]:
            assert marker.encode() not in everything
        # Compression would hide the markers too.
        for telltale in (zstandard.FRAME_HEADER, bytes(8), bytes.fromhex(master_key)):
            assert telltale not in everything
        # Some host names are short enough to turn up in ciphertext by chance.
        assert socket.gethostname() not in re.findall(r"[\w.-]+", " ".join(stored))
        assert len(socket.gethostname()) < 5 or socket.gethostname().encode() not in everything
        assert (laptop.data / "sync.json").stat().st_mode & 0o777 == 0o600
        shown = laptop.run("sync", "status").stdout + (laptop.data / "run/daemon.log").read_text()
        assert made["vault"] in shown
        assert SECRET not in shown

        laptop.run("forget", secret, "--yes")
        wait_until(lambda: not hits(desktop, "Zanzibar"))
        assert desktop.json("sync", "disconnect")["disconnected"]
        assert hits(desktop, "Madagascar") == ["Madagascar is the fallback."]

        assert "all are sound" in laptop.run("sync", "check").stdout
        name, content = max(files_in(files).items())
        files.put(name, content[::-1])
        damaged = name[name.index("segments/") :]
        assert f"{damaged} is altered" in laptop.run("sync", "check", expect=1).stderr
        laptop.run("sync", "now", expect=1)
        [line] = [c for c in laptop.json("doctor", expect=None)["checks"] if c["name"] == "sync"]
        assert (line["status"], damaged in line["detail"]) == ("failed", True)
        assert "has been replaced" in laptop.run("sync", "check", "--repair").stderr
        laptop.run("sync", "check")

        assert "syncs with the vault" in laptop.run("sync", "init", f"{url}2", expect=1).stderr
        laptop.run("sync", "passphrase", input="another long passphrase")
        desktop.env |= environment
        desktop.run("sync", "join", url, input=PASSPHRASE, expect=1)
        desktop.run("sync", "join", url, input=made["recovery_code"].lower())
        assert laptop.exported() == desktop.exported()


def refusal(home, environment, *arguments):
    bare, home.env = home.env, home.env | environment
    said = home.run("sync", *arguments, input="a wrong passphrase", expect=1).stderr
    home.env = bare
    return said
