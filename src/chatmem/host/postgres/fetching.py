"""The child process that installs Postgres. It reports to its parent in JSON lines."""

import json
import os
import sys
import threading
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from chatmem.host.postgres import pins
from chatmem.records.errors import Unavailable


def _report(**fields: object) -> None:
    os.write(1, json.dumps(fields).encode() + b"\n")


def _download(major: int, downloads: Path) -> Iterable[Path]:
    from chatmem.host.postgres.downloading import download

    packages = pins.pinned(major)
    if not packages and not find_spec("rattler"):
        raise Unavailable(
            f"this chatmem pins no build of Postgres {major} for {pins.this_platform()}. "
            "Upgrade chatmem, or install py-rattler into its environment to use the newest build."
        )
    if not packages:
        from chatmem.host.postgres.rattler_installer import newest

        packages = newest(major, downloads / "index")
    return download(
        packages, downloads / "packages", lambda done, total: _report(done=done, total=total)
    )


def _install(files: Iterable[Path], prefix: Path, downloads: Path) -> None:
    if pins.this_platform() == "linux-64":
        from chatmem.host.postgres.unpacking import unpack

        for file in files:
            unpack(file, prefix)
    else:
        from chatmem.host.postgres.rattler_installer import install_files

        install_files(list(files), prefix, downloads / "unpacked")


def _leave_with_parent(pipe: int) -> None:
    # An orphan would go on writing into the prefix while the next daemon installs there.
    os.read(pipe, 1)
    os._exit(1)


def main() -> None:
    os.umask(0o022)  # Under root, another account runs the programs.
    # Watch a copy of stdin: on Windows, reading stdin itself blocks any library that inspects it.
    parent = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=_leave_with_parent, args=[parent], daemon=True).start()
    prefix, downloads, *carried = map(Path, sys.argv[2:])
    try:
        _install(carried or _download(int(sys.argv[1]), downloads), prefix, downloads)
        _report(finished=True)
    except Unavailable as error:
        _report(refusal=str(error))
    except Exception as error:
        reason = " ".join(str(error).split())[:300] or type(error).__name__
        # httpx has errors of its own for the network, so these come from the disk or the path.
        _report(error=reason, is_local=isinstance(error, OSError | ValueError))
    os._exit(0)  # Without waiting on py-rattler's threads.


if __name__ == "__main__":
    main()
