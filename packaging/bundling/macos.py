"""Signing the bundle, and the .pkg. Written from Apple's manuals, and unverified."""

import json
import os
import tarfile
from pathlib import Path

from bundling.interpreter import PROGRAM
from bundling.target import FOLDER, MACHINE, OLDEST_MACOS, WORK
from bundling.tools import FILES, empty_folder, files_under, fill, run
from release import VERSION

# The first bytes of a 64-bit Mach-O file, and of a universal one.
_MACH_O = (b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


def unpack(archive: Path, work: Path = WORK) -> Path:
    """The bundle in a tarball that was built earlier. Nothing in it is run."""
    if not archive.is_file():
        raise SystemExit(f"{archive} is missing. Run packaging/build first.")
    folder = empty_folder(work / "signing")
    with tarfile.open(archive) as tar:
        tar.extractall(folder, filter="data")
    return folder / FOLDER


def sign(bundle: Path) -> None:
    if not (identity := os.environ.get("CHATMEM_APPLE_APPLICATION_IDENTITY")):
        return
    codesign = ("codesign", "--force", "--timestamp", "--options", "runtime", "--sign", identity)
    python = bundle / "python" / PROGRAM
    for file in filter(_is_code, files_under(bundle)):
        entitlements = ["--entitlements", str(FILES / "entitlements.plist")]
        run(*codesign, *(entitlements if file == python else []), file)


def write_pkg(bundle: Path, pkg: Path, work: Path = WORK) -> None:
    folder = empty_folder(work / "pkg")
    scripts = fill("postinstall", folder / "scripts/postinstall").parent
    run(
        *("pkgbuild", "--root", bundle, "--install-location", "/opt/chatmem", "--scripts", scripts),
        *("--identifier", "chatmem", "--version", VERSION, folder / "chatmem.pkg"),
    )
    fields = {"version": VERSION, "machine": MACHINE, "macos": OLDEST_MACOS}
    distribution = fill("distribution.xml", folder / "distribution.xml", **fields)
    identity = os.environ.get("CHATMEM_APPLE_INSTALLER_IDENTITY")
    signing = ["--sign", identity, "--timestamp"] if identity else []
    run("productbuild", "--distribution", distribution, "--package-path", folder, *signing, pkg)
    if profile := os.environ.get("CHATMEM_APPLE_NOTARY_PROFILE"):
        _notarise(pkg, profile)


def _notarise(pkg: Path, profile: str) -> None:
    account = ("--keychain-profile", profile)
    answer = run(
        "xcrun", "notarytool", "submit", pkg, *account, "--wait", "--output-format", "json"
    )
    # A refusal is not an error to notarytool.
    if (verdict := json.loads(answer))["status"] != "Accepted":
        log = run("xcrun", "notarytool", "log", verdict["id"], *account)
        raise SystemExit(f"Apple did not accept {pkg.name}:\n{log}")
    run("xcrun", "stapler", "staple", pkg)


def _is_code(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(4) in _MACH_O
