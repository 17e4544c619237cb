"""A real S3 server on loopback, which checks signatures."""

import os
import socket
import subprocess
from contextlib import contextmanager

from obstore.store import S3Store

from tests.support import require_program
from tests.support.home import wait_until
from tests.support.proxy import free_port

KEY_ID, SECRET = "test-key", "test-secret"


@contextmanager
def s3_server(root, bucket):
    """The bucket, and the environment that reaches it."""
    (root / "s3" / bucket).mkdir(parents=True)
    rclone, port = require_program("rclone", "install rclone 1.65 or later"), free_port()
    options = ["--addr", f"127.0.0.1:{port}", "--auth-key", f"{KEY_ID},{SECRET}"]
    options += ["--config", os.devnull, "--log-level", "ERROR"]
    command = [rclone, "serve", "s3", root / "s3", *options]

    def answers():
        assert server.poll() is None, "rclone could not serve S3"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command, env={"HOME": str(root)}) as server:
        try:
            wait_until(answers)
            url = f"http://127.0.0.1:{port}"
            keys = {"access_key_id": KEY_ID, "secret_access_key": SECRET}
            store = S3Store(bucket, endpoint=url, client_options={"allow_http": True}, **keys)
            yield store, {f"AWS_{k.upper()}": v for k, v in (keys | {"endpoint_url": url}).items()}
        finally:
            server.kill()
