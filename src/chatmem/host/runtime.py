"""The Postgres programs: conda-forge's build, fetched into the cache on first use."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from chatmem.host.account import SYSTEM_DIRECTORY, Account, make_reachable
from chatmem.host.locks import FileLock
from chatmem.records.errors import Unavailable

# Called with what is being done, and the bytes done and expected (0 when unknown).
Progress = Callable[[str, int, int], None]

_NEEDED = ("bin/postgres", "bin/initdb", "share/postgres.bki", "share/extension/vector.control")


def ensure_runtime(cache: Path, major: int, account: Account, progress: Progress) -> Path:
    """Return the folder of Postgres's programs, installing them if need be."""
    make_reachable(cache)
    if not account.can_reach(cache):
        cache = SYSTEM_DIRECTORY
        make_reachable(cache)
    prefix = cache / f"postgres-{major}"
    if not _is_installed(prefix):
        progress(f"Downloading Postgres {major}", 0, 0)
        with FileLock(f"{prefix}.lock"):
            if not _is_installed(prefix):
                _install(prefix, major, progress)
    return prefix / "bin"


def installed_runtime(cache: Path, major: int) -> Path | None:
    places = (folder / f"postgres-{major}" for folder in (cache, SYSTEM_DIRECTORY))
    return next(filter(_is_installed, places), None)


def _is_installed(prefix: Path) -> bool:
    # The programs have their own path built in, so a moved or copied cache does not count.
    marker = prefix / "installed-at"
    return marker.is_file() and marker.read_bytes() == bytes(prefix) and _works(prefix)


def _works(prefix: Path) -> bool:
    if not all((prefix / name).exists() for name in _NEEDED):
        return False
    try:
        return subprocess.run([prefix / "bin/postgres", "-V"], capture_output=True).returncode == 0
    except OSError:
        return False


def _install(prefix: Path, major: int, progress: Progress) -> None:
    # Finished downloads outlive an interrupted run; a half-linked prefix does not.
    downloads = Path(f"{prefix}.downloads")
    shutil.rmtree(prefix, ignore_errors=True)
    # A child, because the installer can crash as it exits: only the result is trusted.
    command = [sys.executable, "-P", "-m", "chatmem.host.runtime_fetch", str(major)]
    with (
        tempfile.TemporaryFile() as complaints,
        subprocess.Popen(
            [*command, str(prefix), str(downloads)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=complaints,
            umask=0o022,
        ) as child,
    ):
        assert child.stdout
        report = {}
        for line in child.stdout:
            report = json.loads(line)
            if "done" in report:
                progress(f"Downloading Postgres {major}", report["done"], report["total"])
        complaints.seek(0)
        reason = report.get("error") or complaints.read().decode(errors="replace")[-300:].strip()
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
