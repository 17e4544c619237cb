"""Build this machine's packages into dist/."""

import argparse
import hashlib
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

from bundling import linux, macos, repositories, target
from bundling.archive import write_archive
from bundling.tools import remove, require, run
from release import DIST, ROOT, VERSION


def build_distributions() -> None:
    # Given neither --sdist nor --wheel, it builds the wheel from the sdist.
    run(sys.executable, "-m", "build", "--installer=pip", "--outdir", DIST, ROOT)
    run(sys.executable, "-m", "twine", "check", "--strict", target.SDIST, target.WHEEL)


def build_packages(quick: bool) -> None:
    # Not at the top: signing needs the standard library alone.
    from bundling.assembling import assemble

    if target.SYSTEM == "linux":
        require(dpkg_deb="dpkg", rpmbuild="rpm", strip="binutils")
    require(npm="npm")
    bundle = target.WORK / target.FOLDER
    remove(DIST, "SHA256SUMS", "repositories")
    _step("wheel and sdist", build_distributions)
    _step("bundle", lambda: assemble(bundle))
    if target.SYSTEM == "macos":
        _step(target.PKG.name, lambda: macos.write_pkg(bundle, target.PKG))
    _step(target.ARCHIVE.name, lambda: write_archive(bundle, target.ARCHIVE, quick))
    if target.SYSTEM == "linux":
        _step(target.DEB.name, lambda: linux.write_deb(bundle, target.DEB, quick))
        _step(target.RPM.name, lambda: linux.write_rpm(bundle, target.RPM, quick))


def sign_for_apple(quick: bool) -> None:
    if target.SYSTEM != "macos":
        raise SystemExit("Only a Mac can sign for macOS.")
    bundle = macos.unpack(target.ARCHIVE)
    _step("signatures", lambda: macos.sign(bundle))
    _step(target.PKG.name, lambda: macos.write_pkg(bundle, target.PKG))
    _step(target.ARCHIVE.name, lambda: write_archive(bundle, target.ARCHIVE, quick))


def build_repositories() -> None:
    key = Path(os.environ.get("CHATMEM_SIGNING_KEY", ""))
    # The value is not shown: it may be the key itself.
    if not os.path.isfile(key):
        raise SystemExit("Set CHATMEM_SIGNING_KEY to a file that holds an armoured private key.")
    passphrase = os.environ.get("CHATMEM_SIGNING_PASSPHRASE", "")
    repositories.build(DIST, key, passphrase)


def write_checksums(folder: Path) -> None:
    lines = []
    for file in sorted(folder.glob(f"chatmem[-_]{VERSION}[-_.]*")):
        with file.open("rb") as stream:
            lines.append(f"{hashlib.file_digest(stream, 'sha256').hexdigest()}  {file.name}\n")
    (folder / "SHA256SUMS").write_bytes("".join(lines).encode())


def _step(name: str, work: Callable[[], None]) -> None:
    print(f"{name} ...", end="", flush=True)
    start = time.monotonic()
    work()
    print(f" {time.monotonic() - start:.0f} s", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="packaging/build", description=__doc__)
    parser.add_argument(
        "only",
        nargs="?",
        choices=["repositories", "apple"],
        help="build nothing, but sign the .deb and .rpm files in dist/, or its macOS bundle",
    )
    parser.add_argument("--quick", action="store_true", help="compress as little as possible")
    arguments = parser.parse_args()
    os.umask(0o022)
    if arguments.only == "repositories":
        build_repositories()
    elif arguments.only == "apple":
        sign_for_apple(arguments.quick)
    else:
        build_packages(arguments.quick)
    write_checksums(DIST)
