"""The .deb and the .rpm. Neither has a script, so neither can touch a user's data."""

import hashlib
import shutil
from pathlib import Path

from bundling.target import DEBIAN_MACHINE, MACHINE, OLDEST_GLIBC, WORK
from bundling.tools import empty_folder, files_under, fill, link_tree, run
from release import PROJECT, VERSION, repository

_FIELDS = {
    "version": VERSION,
    "glibc": OLDEST_GLIBC,
    "summary": PROJECT["description"].rstrip("."),
    "licence": PROJECT["license"],
}


def write_deb(bundle: Path, deb: Path, quick: bool, work: Path = WORK) -> None:
    root = _lay_out(bundle, work / "deb")
    fill("copyright", root / "usr/share/doc/chatmem/copyright", **_FIELDS)
    files = files_under(root)
    size = sum(file.stat().st_size // 1024 + 1 for file in files)
    fields = {"machine": DEBIAN_MACHINE, "size": size, "address": _address("Homepage")}
    fill("control", root / "DEBIAN/control", **_FIELDS, **fields)
    with (root / "DEBIAN/md5sums").open("w", encoding="utf-8") as sums:
        for file in files:
            digest = hashlib.md5(file.read_bytes(), usedforsecurity=False).hexdigest()
            print(f"{digest}  {file.relative_to(root)}", file=sums)
    # Not zstd, which dpkg reads only since Debian 12.
    compression = ["-Zgzip", "-z1"] if quick else ["-Zxz", "-z6"]
    run("dpkg-deb", "--root-owner-group", *compression, "--build", root, deb)


def write_rpm(bundle: Path, rpm: Path, quick: bool, work: Path = WORK) -> None:
    top = empty_folder(work / "rpm")
    _lay_out(bundle, top / "SOURCES")
    fields = {"payload": "w1.gzdio" if quick else "w6T0.xzdio", "address": _address("URL")}
    spec = fill("chatmem.spec", top / "chatmem.spec", **_FIELDS, **fields)
    run("rpmbuild", "-bb", "--define", f"_topdir {top}", "--target", MACHINE, spec)
    shutil.move(next(top.glob("RPMS/*/*.rpm")), rpm)


def _lay_out(bundle: Path, root: Path) -> Path:
    link_tree(bundle, empty_folder(root) / "opt/chatmem")
    (root / "usr/bin").mkdir(parents=True)
    (root / "usr/bin/chatmem").symlink_to("/opt/chatmem/bin/chatmem")
    return root


def _address(field: str) -> str:
    return f"{field}: {address}\n" if (address := repository()) else ""
