"""Pin the newest builds of Postgres and pgvector on conda-forge, for every platform."""

import argparse
import asyncio
import os
import sys

from rattler import GenericVirtualPackage, PackageName, RepoDataRecord, Version, solve
from rattler.exceptions import SolverError
from rattler.package import BuildString

from chatmem.host.postgres import pins
from chatmem.host.postgres.rattler_installer import as_package

# The oldest systems that the builds have to run on.
_LINUX = {"__unix": "0", "__linux": "4.18", "__glibc": "2.17"}
_MACOS = {"__unix": "0", "__osx": "13.0"}
SYSTEMS = {
    "linux-64": _LINUX,
    "linux-aarch64": _LINUX,
    "osx-arm64": _MACOS,
    "osx-64": _MACOS,
    "win-64": {"__win": "10"},
}
# Dependencies that neither the server nor the modules that chatmem uses load. A test checks that.
_NEVER_LOADED = {
    "linux-64": {
        *("_openmp_mutex", "ca-certificates", "libedit", "libgcc-ng", "libgomp", "liblzma"),
        *("libntlm", "libxcrypt", "libxml2", "ncurses", "readline", "tzcode"),
    }
}
_HEADING = "# Written by `python -m scripts.pin_postgres`.\n"


def majors(platform: str) -> tuple[int, ...]:
    """A database keeps its major version. Windows has pgvector for no later one than 16."""
    return (16,) if platform == "win-64" else (16, 17, 18)


def _newest(platform: str, major: int) -> list[RepoDataRecord]:
    system = [
        GenericVirtualPackage(PackageName(name), Version(version), BuildString("0"))
        for name, version in SYSTEMS[platform].items()
    ]
    wanted = pins.specifications(major)
    platforms = [platform, "noarch"]
    return asyncio.run(solve(["conda-forge"], wanted, platforms=platforms, virtual_packages=system))  # type: ignore[arg-type]


def as_text(table: dict[str, dict[int, list[pins.Package]]]) -> str:
    lines = []
    for platform, by_major in sorted(table.items()):
        lines.append(f"\n[{platform}]\n")
        for major, packages in sorted(by_major.items()):
            lines.append(f"{major} = [\n")
            for each in sorted(packages, key=lambda package: package.path):
                fields = f'path = "{each.path}", size = {each.size}, sha256 = "{each.sha256}"'
                lines.append(f"  {{ {fields} }},\n")
            lines.append("]\n")
    return _HEADING + "".join(lines)


def main() -> int:
    argparse.ArgumentParser(prog="python -m scripts.pin_postgres", description=__doc__).parse_args()
    table, status = pins.read(), 0
    for platform in SYSTEMS:
        unused = _NEVER_LOADED.get(platform, set())
        for major in majors(platform):
            try:
                records = _newest(platform, major)
            except SolverError as error:
                print(f"{platform}, {major}: left as it was. {' '.join(str(error).split())}")
                status = 1
                continue
            packages = [as_package(each) for each in records if each.name.normalized not in unused]
            table.setdefault(platform, {})[major] = packages
            megabytes = sum(package.size for package in packages) / 1e6
            print(f"{platform}, {major}: {len(packages)} packages, {megabytes:.0f} MB")
    pins.FILE.write_text(as_text(table), encoding="utf-8", newline="\n")
    return status


if __name__ == "__main__":
    status = main()
    sys.stdout.flush()
    os._exit(status)  # Without waiting on py-rattler's threads.
