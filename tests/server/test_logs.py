import subprocess
import sys

_FAILING = """
import logging, sys
from chatmem.server.logs import start_logging

start_logging(sys.argv[1], also_stderr=True)
logging.getLogger("library").error("cannot handle %s", sys.argv[2])
try:
    int(sys.argv[2])
except ValueError:
    logging.getLogger("chatmem.test").exception("it failed")
"""


def test_a_failure_is_logged_without_the_text_that_caused_it(tmp_path):
    log = tmp_path / "log"
    command = [sys.executable, "-c", _FAILING, log, "pangolin"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    for written in (log.read_text(), done.stderr):
        assert all(part in written for part in ("library", "it failed", "ValueError", "line 8"))
        assert "pangolin" not in written
