"""The daemon's clock jumps a year ahead, and then two back."""

import subprocess

import pytest

from tests.support import require_program
from tests.support.home import wait_until
from tests.support.relay import Relay

pytestmark = pytest.mark.slow

# libfaketime 0.9.10 refuses the call by which Python sleeps.
OTHER_SLEEP = "import select, time; time.sleep = lambda seconds: select.select([], [], [], seconds)"


@pytest.fixture
def set_clock(home):
    faketime = require_program("faketime", "install faketime")
    library = subprocess.check_output([faketime, "-m", "now", "printenv", "LD_PRELOAD"], text=True)
    offset = home.root / "offset"
    (home.root / "sitecustomize.py").write_text(OTHER_SLEEP)
    home.env |= {
        "PYTHONPATH": str(home.root),
        "LD_PRELOAD": library.strip(),
        "FAKETIME_TIMESTAMP_FILE": str(offset),
        "FAKETIME_NO_CACHE": "1",
        # As in a real jump, only the time of day moves.
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "NO_FAKE_STAT": "1",
        # Left on, this workaround spoils timed waits, and the daemon crawls.
        "FAKETIME_FORCE_MONOTONIC_FIX": "0",
    }

    def jump_to(days):
        (draft := offset.with_suffix(".new")).write_text(f"{days:+}d\n")
        draft.replace(offset)

    jump_to(0)
    return jump_to


def test_chats_keep_their_order_and_backups_go_on(home, set_clock):
    home.leave_out_the_model()
    (backups := home.data / "backups").mkdir()
    with Relay(home) as relay:
        opened = {"conversation_id": relay.record("today")["conversation_id"]}
        home.run("backup", backups / "weekly-20260101T000000Z.zip")
        for count, (days, word) in enumerate([(365, "ahead"), (-365, "behind")], start=2):
            set_clock(days)
            said = relay.record(word, **opened)
            assert relay.found(word) == [said["message_id"]]
            # Whether a backup is due is looked at on each start, and then once an hour.
            home.run("restart")
            wait_until(lambda n=count: len(list(backups.glob("weekly-*"))) >= n)
        assert relay.contents(opened["conversation_id"]) == ["today", "ahead", "behind"]
    checks = {each["name"]: each for each in home.json("doctor", "--deep", expect=None)["checks"]}
    assert "dated in the future" in checks["backups"]["detail"]
    assert (checks["stored"]["status"], checks["indexes"]["status"]) == ("ok", "ok")
