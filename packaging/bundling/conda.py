"""Fetching conda-forge's packages. A child process, since the installer can crash as it exits.

python -m bundling.conda FOLDER SPEC...            downloads them and what they need
python -m bundling.conda FOLDER --install PREFIX   installs all that the folder holds
"""

import asyncio
import hashlib
import os
import shutil
import sys
from pathlib import Path

from rattler import Client, Gateway, RepoDataRecord, VirtualPackage, install, solve
from rattler.package_streaming import download_to_path
from rattler.virtual_package import VirtualPackageOverrides

from bundling.target import OLDEST_GLIBC, OLDEST_MACOS, SYSTEM, WORK

_CACHE = WORK / "conda"
# Built into the files in place of the real prefix. OpenSSL reads its settings from under it,
# so it has to be a place where only an administrator can write.
_NOMINAL_PREFIX = (
    r"C:\Program Files\chatmem\python" if SYSTEM == "windows" else "/opt/chatmem/python"
)


async def _download(folder: Path, specs: list[str]) -> None:
    os.environ.update(CONDA_OVERRIDE_GLIBC=OLDEST_GLIBC, CONDA_OVERRIDE_OSX=OLDEST_MACOS)
    records = await solve(
        ["conda-forge"],
        specs,
        gateway=Gateway(cache_dir=_CACHE / "index"),
        virtual_packages=VirtualPackage.detect(VirtualPackageOverrides.from_env()),
    )
    folder.mkdir(parents=True)
    for record in records:
        file = _CACHE / record.file_name
        if not _is_intact(file, record):
            await download_to_path(Client.default_client(), record.url, file)
        if not _is_intact(file, record):
            raise SystemExit(f"{file.name} does not match its checksum. Build again.")
        shutil.copyfile(file, folder / file.name)


def _is_intact(file: Path, record: RepoDataRecord) -> bool:
    return file.exists() and hashlib.sha256(file.read_bytes()).digest() == record.sha256


async def _install(folder: Path, prefix: str) -> None:
    await install(
        [await RepoDataRecord.from_package_archive(file) for file in folder.iterdir()],
        prefix,
        # Its files are linked into the prefix and then changed, so it serves one build.
        cache_dir=folder.with_name("unpacked"),
        show_progress=False,
        alternative_target_prefix=_NOMINAL_PREFIX,
    )


if __name__ == "__main__":
    folder, rest = Path(sys.argv[1]), sys.argv[2:]
    asyncio.run(_install(folder, rest[1]) if rest[0] == "--install" else _download(folder, rest))
    os._exit(0)
