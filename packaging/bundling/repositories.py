"""Signed repository trees for apt, and for dnf and zypper, to publish as static files."""

import gzip
import shutil
from pathlib import Path

from bundling.signing import Signer, keyring
from bundling.tools import empty_folder, require, run
from release import VERSION


def build(folder: Path, key: Path, passphrase: str) -> Path:
    """From this version's packages in `folder`. Its .rpm files are signed where they lie."""
    require(gpg="gnupg", apt_ftparchive="apt-utils", rpmsign="rpm", createrepo_c="createrepo-c")
    debs = sorted(folder.glob(f"chatmem_{VERSION}_*.deb"))
    rpms = sorted(folder.glob(f"chatmem-{VERSION}-*.rpm"))
    if not (debs and rpms):
        raise SystemExit(f"{folder} lacks a .deb or an .rpm of {VERSION}. Run packaging/build.")
    with keyring(passphrase) as signer:
        signer.gpg("--import", key)
        signer.fingerprint()
        # A wrong passphrase ends the work here, before anything has changed.
        signer.gpg("--detach-sign")
        trees = empty_folder(folder / "repositories")
        _write_apt(debs, empty_folder(trees / "apt"), signer)
        _write_rpm(rpms, empty_folder(trees / "rpm"), signer)
    return trees


def _write_apt(debs: list[Path], tree: Path, signer: Signer) -> None:
    suite, pool = tree / "dists/stable", empty_folder(tree / "pool")
    machines = [deb.stem.rpartition("_")[2] for deb in debs]
    for deb, machine in zip(debs, machines, strict=True):
        shutil.copyfile(deb, pool / deb.name)
        index = run("apt-ftparchive", "--arch", machine, "packages", "pool", cwd=tree).encode()
        folder = empty_folder(suite / f"main/binary-{machine}")
        (folder / "Packages").write_bytes(index)
        (folder / "Packages.gz").write_bytes(gzip.compress(index))
    fields = {"Origin": "chatmem", "Label": "chatmem", "Suite": "stable", "Codename": "stable"}
    fields |= {"Components": "main", "Architectures": " ".join(machines)}
    options = [f"-oAPT::FTPArchive::Release::{name}={value}" for name, value in fields.items()]
    (suite / "Release").write_text(run("apt-ftparchive", *options, "release", suite))
    signer.gpg("--output", suite / "InRelease", "--clearsign", suite / "Release")
    signer.gpg("--output", suite / "Release.gpg", "--detach-sign", suite / "Release")
    signer.gpg("--output", tree / "chatmem.asc", "--export")


def _write_rpm(rpms: list[Path], tree: Path, signer: Signer) -> None:
    for rpm in rpms:
        signer.sign_rpm(rpm)
        shutil.copyfile(rpm, tree / rpm.name)
    run("createrepo_c", "--no-database", "--general-compress-type=gz", tree)
    signer.gpg("--detach-sign", tree / "repodata/repomd.xml")
    # zypper looks for the second.
    for name in ("chatmem.asc", "repodata/repomd.xml.key"):
        signer.gpg("--output", tree / name, "--export")
