"""Deleting what chatmem made, and nothing else."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from chatmem.host import version_0_3
from chatmem.host.account import SYSTEM_DIRECTORY
from chatmem.host.paths import Paths, socket_directory

_DATA = """postgres index run notes backups moving config.toml machine_id database_url token
    moved-from-0.3"""
_SHARED_WITH_0_3 = "notion.json telemetry.json install_id pending"
_CACHE = ("postgres-[0-9]*", "models")


def purge(paths: Paths) -> list[str]:
    """The daemon and Postgres must have stopped. Returns the folders that still hold something."""
    names = _DATA.split() + ([] if version_0_3.has_data(paths) else _SHARED_WITH_0_3.split())
    home = Path(paths.postgres).resolve()
    doomed = [Path(socket_directory(paths.run)), *(Path(paths.data, name) for name in names)]
    if home.is_relative_to(SYSTEM_DIRECTORY) or not Path(paths.postgres).is_symlink():
        doomed += [Path(socket_directory(str(home))), home]
    else:
        # The user linked it to a folder that may hold other things.
        doomed += [home / "data", home / "owner.lock"]
    doomed += [found for pattern in _CACHE for found in Path(paths.cache).glob(pattern)]
    for path in doomed:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    for folder in (paths.data, paths.cache):
        with suppress(OSError):
            os.rmdir(folder)
    return [folder for folder in dict.fromkeys((paths.data, paths.cache)) if os.path.exists(folder)]
