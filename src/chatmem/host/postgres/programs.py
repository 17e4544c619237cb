"""The Postgres programs: conda-forge's build, installed into the cache on first use."""

import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

import psutil

from chatmem.host import bundle, patience, processes
from chatmem.host.locks import FileLock
from chatmem.host.postgres.account import SYSTEM_DIRECTORY, Account, make_reachable
from chatmem.records.errors import Stalled, Unavailable


class Report(Protocol):
    """Is told what is being done, and the bytes done and expected (0 when unknown)."""

    def __call__(self, doing: str, done: int, total: int, is_download: bool = False, /) -> None: ...


if sys.platform == "win32":
    _TREE, _SUFFIX, _FLAGS = "Library", ".exe", subprocess.CREATE_NO_WINDOW
else:
    _TREE, _SUFFIX, _FLAGS = "", "", 0
_SERVER = f"bin/postgres{_SUFFIX}"
_NEEDED = (_SERVER, f"bin/initdb{_SUFFIX}", "share/postgres.bki", "share/extension/vector.control")


def ensure_runtime(cache: Path, major: int, account: Account, progress: Report) -> Path:
    """Return the folder of Postgres's programs, installing them if need be."""
    make_reachable(cache)
    if not account.can_reach(cache):
        cache = SYSTEM_DIRECTORY
        make_reachable(cache)
    carried = bundle.postgres_packages(major)
    places = _places(cache, major)
    if not (prefix := next(filter(_is_installed, places), None)):
        prefix = places[0]
        doing = f"{'Installing' if carried else 'Downloading'} Postgres {major}"

        def report(done: int, total: int) -> None:
            progress(doing, done, total, not carried)

        report(0, 0)
        with FileLock(f"{prefix}.lock"):
            if not _is_installed(prefix):
                _install(prefix, major, report)
    if carried:
        for other in set(_from_bundles(cache, major)) - {prefix}:
            _remove_if_idle(other)
    return prefix / _TREE / "bin"


def installed_runtime(cache: Path, major: int) -> Path | None:
    places = [*_places(cache, major), *_places(SYSTEM_DIRECTORY, major)]
    return next(filter(_is_installed, places), None)


def _places(cache: Path, major: int) -> list[Path]:
    """The prefixes that would do. If none is installed, the first will be."""
    if carried := bundle.postgres_packages(major):
        # Each set of packages has its own, so an upgrade changes no file under a running server.
        names = "\n".join(file.name for file in carried).encode()
        return [cache / f"postgres-{major}-{hashlib.sha256(names).hexdigest()[:8]}"]
    return [cache / f"postgres-{major}", *_from_bundles(cache, major)]


def _from_bundles(cache: Path, major: int) -> list[Path]:
    return sorted(cache.glob(f"postgres-{major}-{'[0-9a-f]' * 8}"))


def _remove_if_idle(prefix: Path) -> None:
    """Another data directory's server may still run from it."""
    with suppress(OSError):
        lock = FileLock(f"{prefix}.lock")
        if lock.acquire(wait=False):
            try:
                running = (process.info["cmdline"] for process in psutil.process_iter(["cmdline"]))
                if not any(Path(words[0]).is_relative_to(prefix) for words in running if words):
                    (prefix / "installed-at").unlink(missing_ok=True)
                    shutil.rmtree(prefix)
            finally:
                lock.release()


def _is_installed(prefix: Path) -> bool:
    # The programs have their own path built in, so a moved or copied cache does not count.
    marker = prefix / "installed-at"
    return marker.is_file() and marker.read_bytes() == bytes(prefix) and _works(prefix)


def _works(prefix: Path) -> bool:
    if not all((prefix / _TREE / name).exists() for name in _NEEDED):
        return False
    command = [str(prefix / _TREE / _SERVER), "-V"]
    try:
        done = subprocess.run(
            command, capture_output=True, creationflags=_FLAGS, timeout=patience.for_daemon()
        )
        return done.returncode == 0
    except subprocess.TimeoutExpired:
        raise Stalled(f"{command[0]} does not start. Check the disk that holds it.") from None
    except OSError:
        return False


def _install(prefix: Path, major: int, progress: Callable[[int, int], None]) -> None:
    # Finished downloads outlive an interrupted run; a half-linked prefix does not.
    downloads = Path(f"{prefix}.downloads")
    shutil.rmtree(prefix, ignore_errors=True)
    # A child, because py-rattler can crash as it exits: only the result is trusted.
    command = [sys.executable, "-P", "-m", "chatmem.host.postgres.fetching", str(major)]
    carried = [str(file) for file in bundle.postgres_packages(major)]
    with (
        tempfile.TemporaryFile() as complaints,
        subprocess.Popen(
            [*command, str(prefix), str(downloads), *carried],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=complaints,
            creationflags=_FLAGS,
        ) as child,
    ):
        report = _follow(child, progress)
        complaints.seek(0)
        reason = report.get("error") or complaints.read().decode(errors="replace")[-300:].strip()
    if carried and not report.get("finished"):
        raise Unavailable(
            f"could not install Postgres {major} into {prefix} ({reason}). Check that there is "
            "free disk space; if there is, this copy of chatmem is damaged, so install it again."
        )
    if report.get("refusal"):
        raise Unavailable(report["refusal"])
    if report.get("is_local"):
        raise Unavailable(
            f"could not install Postgres {major} into {prefix} ({reason}). Check that there is "
            "free disk space, or set CHATMEM_CACHE to another directory."
        )
    if not report.get("finished"):
        raise Unavailable(
            f"could not download Postgres {major} from conda-forge ({reason}). The first run "
            "needs a network connection; check it and any HTTPS_PROXY, then try again."
        )
    if not _works(prefix):
        raise Unavailable(
            f"Postgres was installed in {prefix} but does not run there. "
            "Set CHATMEM_CACHE to a directory where programs may run."
        )
    (prefix / "installed-at").write_bytes(bytes(prefix))
    shutil.rmtree(downloads, ignore_errors=True)


def _follow(child: subprocess.Popen[bytes], progress: Callable[[int, int], None]) -> dict[str, Any]:
    """All that the installer has reported by its end."""
    report: dict[str, Any] = {"done": 0, "total": 0}
    shown = 0

    def read() -> None:
        for line in child.stdout or []:
            report.update(json.loads(line))

    def show() -> None:
        nonlocal shown
        if shown != report["done"]:
            shown = report["done"]
            progress(shown, report["total"])

    listener = threading.Thread(target=read, name="installer", daemon=True)
    listener.start()
    processes.supervise(child, show)
    listener.join(patience.one_wait())
    show()
    return report
