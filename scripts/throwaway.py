"""Running an installed `chatmem`, in the user's home or in one that is removed afterwards."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_NETWORK_SETTINGS = (
    *("HF_HUB_", "HF_ENDPOINT", "SSL_CERT_"),
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"),
)


@dataclass(frozen=True)
class Chatmem:
    program: Path
    # None for the user's own environment, and so their own memory.
    env: dict[str, str] | None = None

    def show(self, *arguments: str | Path) -> None:
        self._run(arguments, None)

    def json(self, *arguments: str | Path) -> Any:
        command, *rest = arguments
        return json.loads(self._run((command, "--json", *rest), subprocess.PIPE))

    def wait_for_embeddings(self) -> bool:
        """False if there is no model to wait for."""
        if self.json("init")["model"] != "ready":
            return False
        while pending := self.json("status")["pending_embeddings"]:
            time.sleep(min(5, 0.2 + pending / 200))
        if pending is None:
            raise SystemExit("The chatmem daemon stopped while it was embedding.")
        return True

    def _run(self, arguments: tuple[str | Path, ...], stdout: int | None) -> bytes:
        # With no terminal to ask on, `init` only sets up: it reads no chats and edits no settings.
        command = [self.program, *arguments]
        done = subprocess.run(command, env=self.env, stdin=subprocess.DEVNULL, stdout=stdout)
        if done.returncode:
            # chatmem has said why on stderr.
            raise SystemExit(done.returncode)
        return done.stdout


def network_settings() -> dict[str, str]:
    return {k: v for k, v in os.environ.items() if k.upper().startswith(_NETWORK_SETTINGS)}


@contextmanager
def scratch_directory() -> Iterator[Path]:
    # Not mkdtemp, whose rights on Windows shut out the Postgres of an administrator.
    folder = Path(tempfile.gettempdir()).resolve() / f"chatmem-{secrets.token_hex(4)}"
    folder.mkdir(0o711)
    try:
        # Under root, Postgres has its own account, and goes to /var/lib if it cannot pass.
        folder.chmod(0o711)
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _users_cache(program: Path) -> Path:
    python = program.with_name("python")
    if not python.with_name("activate").exists():
        return Path(Chatmem(program).json("status")["cache"])
    # In a new environment, `status` would first have to compile all that it loads.
    ask = "from chatmem.host.paths import Paths; print(Paths.from_environment().cache)"
    return Path(os.fsdecode(subprocess.check_output([python, "-P", "-c", ask])).rstrip("\r\n"))


@contextmanager
def download_cache(program: Path) -> Iterator[Path]:
    """The user's cache, so that downloads are kept. Postgres cannot reach root's."""
    if sys.platform == "win32" or os.geteuid() != 0 or os.environ.get("CHATMEM_CACHE"):
        yield _users_cache(program)
    else:
        with scratch_directory() as directory:
            yield directory


@contextmanager
def throwaway_home(program: Path, cache: Path) -> Iterator[Chatmem]:
    with scratch_directory() as home:
        env = network_settings()
        env |= {"HOME": str(home), "PATH": os.defpath, "CHATMEM_CACHE": str(cache)}
        env |= {k: os.environ[k] for k in ("TERM", "NO_COLOR") if k in os.environ}
        if sys.platform == "win32":
            env |= {k: os.environ[k] for k in ("SYSTEMROOT", "COMSPEC", "TEMP", "USERNAME")}
            env |= dict.fromkeys(("USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(home))
        chatmem = Chatmem(program, env)
        try:
            yield chatmem
        finally:
            chatmem.json("stop")
