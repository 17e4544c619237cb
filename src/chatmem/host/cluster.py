"""The Postgres data directory: where it lies, and creating it exactly once."""

import os
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

from chatmem.host.account import SYSTEM_DIRECTORY, Account, make_reachable
from chatmem.host.files import sync_directory
from chatmem.host.paths import make_private
from chatmem.records.errors import Unavailable

NEW_CLUSTER_MAJOR = 18
SUPERUSER = "chatmem"
# Nothing of the user's environment (PGDATA, PGPORT, LANG) may steer the server.
ENVIRONMENT = {"PATH": "/usr/bin:/bin", "LC_ALL": "C", "TZ": "UTC"}


def settle_home(entry: Path, account: Account) -> Path:
    """The private folder that holds the cluster: `entry`, or where it links to."""
    if entry.is_symlink() and not entry.exists():
        raise Unavailable(
            f"{entry} links to {entry.readlink()}, which is missing. Put that folder back; "
            "or, to start again with an empty memory, remove the link."
        )
    if not entry.exists() and not account.can_reach(entry.parent):
        # Root's home stays closed. A fresh name keeps a new home from finding an old cluster.
        elsewhere = SYSTEM_DIRECTORY / "clusters" / uuid.uuid4().hex
        make_reachable(elsewhere.parent)
        make_private(str(elsewhere), (account.uid, account.gid))
        entry.symlink_to(elsewhere)
    home = entry.resolve()
    make_private(str(home), (account.uid, account.gid))
    sync_directory(entry.parent)
    return home


def major_version(data: Path) -> int:
    """The version of Postgres that this directory needs."""
    if not os.path.lexists(data):
        return NEW_CLUSTER_MAJOR
    try:
        return int((data / "PG_VERSION").read_text())
    except (OSError, ValueError):
        raise Unavailable(
            f"{data} has no readable PG_VERSION, so it cannot be opened. It was left as it is. "
            "Restore it from a copy; or, to start again with an empty memory, move it away."
        ) from None


def create(data: Path, programs: Path, account: Account) -> None:
    """Build the cluster under another name, so that `data` is either whole or absent."""
    for unfinished in data.parent.glob("unfinished-*"):
        shutil.rmtree(unfinished, ignore_errors=True)
    draft = data.with_name(f"unfinished-{uuid.uuid4().hex[:8]}")
    # With LC_CTYPE=C, Postgres does not see letters outside ASCII.
    ctype = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
    command = [str(programs / "initdb"), "-D", str(draft), "-U", SUPERUSER, "--no-instructions"]
    command += ["--auth-local=trust", "--auth-host=reject", "--encoding=UTF8", "--locale=C"]
    command += [f"--lc-ctype={ctype}", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
    run = subprocess.run(command, env=ENVIRONMENT, capture_output=True, **account.process_options())
    if run.returncode != 0:
        reason = " ".join(run.stderr.decode(errors="replace").split())[-400:]
        raise Unavailable(f"could not create the database in {data.parent}: {reason}")
    draft.rename(data)
    sync_directory(data.parent)
