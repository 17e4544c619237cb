"""The service commands, the doctor, backup and restore, as a user runs them."""

import pytest

from tests.support import SAMPLES
from tests.support.home import Home
from tests.support.processes import is_alive, postgres_of


def checks(home, *flags, expect):
    return {check["name"]: check for check in home.json("doctor", *flags, expect=expect)["checks"]}


@pytest.mark.slow
def test_without_a_service_manager_the_daemon_still_starts_stays_and_stops(home):
    home.move_data(home.root / "my data")
    home.configure(f"idle_minutes = 0.05\nembedding_model = '{home.root}'")
    home.env["DO_NOT_TRACK"] = "1"
    assert "nothing starts it at login" in home.run("install").stdout
    state = home.json("status")
    assert state["service"]["running"] is False
    with open(state["service"]["path"]) as unit:
        assert "DO_NOT_TRACK" in unit.read()
    pid = home.json("restart")["pid"]
    assert pid not in (None, state["daemon"]["pid"])
    assert checks(home, expect=1)["model"]["status"] == "failed"
    assert home.json("start")["pid"] == pid

    postgres = postgres_of(home)
    (mine := home.data / "backups/mine.zip").parent.mkdir()
    mine.touch()
    home.env["CHATMEM_CACHE"] = str(home.root / "another cache")
    assert "Left the other files" in home.run("uninstall", "--purge").stdout
    assert (list(home.data.rglob("*")), is_alive(postgres)) == ([mine.parent, mine], False)
    assert home.json("status")["service"] is None


def test_the_doctor_makes_nothing_and_names_a_bad_setting(home):
    assert checks(home, expect=0)["database"]["cure"] == "Run `chatmem init`."
    assert not home.data.exists()
    home.configure("idle_minutes = 'soon'")
    assert "✗ settings" in home.run("doctor", expect=1).stdout
    del home.env["HOME"]
    assert "Set HOME" in checks(home, expect=1)["home"]["cure"]


@pytest.mark.slow
def test_the_doctors_cure_for_a_damaged_database_works(home):
    home.run("import", SAMPLES / "chatgpt")
    archive = home.run("export").stdout
    assert home.json("backup", "my backup.zip")["conversations"] == archive.count("\n")
    assert checks(home, "--deep", expect=0)["stored"]["status"] == "ok"
    home.run("stop")

    word = home.exported()[0]["messages"][0]["content"][:20].encode()
    home.run("stop")
    cluster = (home.data / "postgres").resolve()
    for file in cluster.glob("data/base/5/[1-9]????"):
        file.write_bytes(file.read_bytes().replace(word, word.swapcase()))
    failures = [c for c in checks(home, "--deep", expect=1).values() if c["status"] == "failed"]
    assert "chatmem restore" in failures[-1]["cure"], failures

    home.run("stop")
    (cluster / "data/global/pg_control").write_bytes(b"\xff" * 8192)
    found = checks(home, expect=1)
    assert (found["database"]["status"], found["disk"]["name"]) == ("failed", "disk")
    assert "chatmem restore" in found["database"]["cure"]
    with Home() as empty:
        empty.run("restore", home.root / "my backup.zip")
        assert empty.run("export").stdout == archive
