"""Solving and installing with py-rattler, a dependency everywhere but on Linux x86-64.

It chooses the packages where none are pinned. It also knows what macOS and Windows ask of an
installer, such as signing a program again once its paths are filled in.
"""

import asyncio
from pathlib import Path

from rattler import Gateway, RepoDataRecord, VirtualPackage, install, solve

from chatmem.host.postgres.pins import Package, specifications


def newest(major: int, cache: Path) -> list[Package]:
    solving = solve(
        ["conda-forge"],
        specifications(major),
        gateway=Gateway(cache_dir=cache),
        virtual_packages=VirtualPackage.detect(),
    )
    return [as_package(record) for record in asyncio.run(solving)]


def as_package(record: RepoDataRecord) -> Package:
    if not (record.size and record.sha256):
        raise ValueError(f"conda-forge gives no checksum for {record.file_name}")
    return Package(f"{record.subdir}/{record.file_name}", record.size, record.sha256.hex())


def install_files(files: list[Path], prefix: Path, cache: Path) -> None:
    async def work() -> None:
        records = [await RepoDataRecord.from_package_archive(file) for file in files]
        await install(records, prefix, cache_dir=cache, show_progress=False)

    asyncio.run(work())
