"""A minimal system of this machine's own release, with no Python and no network."""

import platform
import shutil
import socket
import subprocess
from pathlib import Path

from bundling.checking.report import expect
from bundling.tools import attempt, run
from release import ROOT

SAMPLE = "/srv/export.zip"


def bootstrap(folder: Path) -> None:
    suite = platform.freedesktop_os_release()["VERSION_CODENAME"]
    only_main = (f"Release: {suite}", "Component: main")
    mirrors = run("apt-get", "indextargets", "--format", "$(REPO_URI)", *only_main).split()
    if not mirrors:
        raise SystemExit(f"apt knows no mirror of {suite}. Run apt-get update.")
    mirror = mirrors[0]
    if mirror.startswith("mirror+file:"):
        lines = Path(mirror.removeprefix("mirror+file:")).read_text().splitlines()
        mirror = next(line for line in lines if line.startswith("http")).split()[0]
    run("debootstrap", "--variant=minbase", suite, folder, mirror)
    (folder / "etc/apt/sources.list").write_text("")


class Root:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def __truediv__(self, path: str) -> Path:
        return self.folder / path.lstrip("/")

    def start(self) -> None:
        """Only inside the namespaces."""
        expect("there is no network", [name for _, name in socket.if_nameindex()] == ["lo"])
        expect("there is no Python", not list(self.folder.glob("usr/**/python3*")))
        run("ip", "link", "set", "lo", "up")
        # The host's temporary folder may forbid devices.
        run("mount", "--bind", self.folder, self.folder)
        run("mount", "-o", "remount,bind,dev,exec", self.folder)
        run("mount", "-t", "proc", "proc", self / "proc")
        (self / "dev/shm").mkdir(exist_ok=True)
        run("mount", "-t", "tmpfs", "tmpfs", self / "dev/shm")
        shutil.copyfile(ROOT / "tests/samples/chatgpt/export.zip", self / SAMPLE)

    def enter(self, user: str = "root") -> list[str]:
        """What precedes a command that is to run there."""
        environment = ["PATH=/usr/bin:/bin:/usr/sbin:/sbin", f"HOME=/home/{user}"]
        return ["chroot", f"--userspec={user}:{user}", str(self.folder), "env", "-i", *environment]

    def run(self, *command: str) -> str:
        return run(*self.enter(), *command)

    def attempt(self, *command: str) -> subprocess.CompletedProcess[str]:
        return attempt(*self.enter(), *command)
