"""Starting the process that starts a daemon. The relay imports this, so it uses only `os`."""

import os
import sys

from chatmem.host.paths import Paths


def run_starter(python: str, paths: Paths) -> int:
    """Its exit status. It leaves the daemon detached, so a client that kills its tree misses it."""
    command = [python, "-P", "-m", "chatmem.server"]
    environment = {**os.environ, "CHATMEM_HOME": paths.data, "CHATMEM_CACHE": paths.cache}
    if sys.platform == "win32":
        import subprocess

        # Not the log itself, which could not be rotated while it is open here.
        with open(f"{paths.log}.start", "ab") as log:
            return subprocess.call(
                command,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                creationflags=subprocess.CREATE_NO_WINDOW,
            )
    else:
        streams = [
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_OPEN, 1, paths.log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600),
            (os.POSIX_SPAWN_DUP2, 1, 2),
        ]
        child = os.posix_spawn(python, command, environment, file_actions=streams)
        try:
            return os.waitpid(child, 0)[1]
        except ChildProcessError:
            return 0
