"""A scratch HOME, a clean environment and a network with only loopback, for one peer."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.transcripts import PROJECTS
from benchmarks.usage import cost_of


@dataclass(frozen=True)
class Sandbox:
    home: Path
    env: dict[str, str]
    _holder: int

    def command(self, *arguments: str | Path) -> list[str | Path]:
        entry = ["nsenter", f"--target={self._holder}", "--user", "--net", "--preserve-credentials"]
        return [*entry, *arguments]

    def link_transcripts(self, source_home: Path) -> None:
        if not (self.home / PROJECTS).exists():
            shutil.copytree(source_home / PROJECTS, self.home / PROJECTS, copy_function=os.link)

    def cost_of(self, *arguments: str | Path, **env: str) -> dict[str, float]:
        """Run a command to its end."""
        command, quiet = self.command(*arguments), subprocess.DEVNULL
        return cost_of(
            lambda: subprocess.run(command, env=self.env | env, stdout=quiet, check=True)
        )


@contextmanager
def sandbox(home: Path, settings: dict[str, str]) -> Iterator[Sandbox]:
    home.mkdir(parents=True, exist_ok=True)
    env = {"HOME": str(home), "PATH": f"{os.defpath}:/usr/sbin:/sbin", **settings}
    # The namespace lasts until this process reads the end of its input.
    hold = ["unshare", "--map-root-user", "--net", "sh", "-c", "ip link set lo up && echo && cat"]
    with subprocess.Popen(hold, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env) as holder:
        if not (holder.stdout and holder.stdout.readline()):
            raise SystemExit("Peers need Linux network namespaces, unshare, nsenter and ip.")
        yield Sandbox(home, env, holder.pid)
