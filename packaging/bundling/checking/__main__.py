"""Check the packages in dist/, which are left as they are."""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

from bundling import repositories
from bundling.checking import contents, debian, rpm, tarball
from bundling.checking.root import Root, bootstrap
from bundling.signing import keyring
from bundling.target import ARCHIVE, DEB, RPM
from bundling.tools import empty_folder, require, run

_PASSPHRASE = "thrown away after the check"
_ISOLATED = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]


def prepare(scratch: Path) -> None:
    run("tar", "-xf", ARCHIVE, "-C", scratch)
    contents.check(scratch)
    packages = empty_folder(scratch / "packages")
    for package in (DEB, RPM):
        shutil.copy(package, packages)
    with keyring(_PASSPHRASE) as signer:
        signer.gpg("--quick-generate-key", "Throwaway", "rsa3072", "sign", "never")
        signer.gpg("--output", scratch / "key.asc", "--export-secret-keys")
    trees = repositories.build(packages, scratch / "key.asc", _PASSPHRASE)
    bootstrap(scratch / "root")
    trees.rename(scratch / "root/srv/site")


def use(scratch: Path) -> None:
    root = Root(scratch / "root")
    root.start()
    debian.check(root)
    tarball.check(root, scratch)
    rpm.check(root, scratch)


def main() -> None:
    if sys.platform != "linux" or os.geteuid() != 0:
        raise SystemExit("packaging/check needs root on Linux.")
    require(debootstrap="debootstrap", readelf="binutils", ip="iproute2", openssl="openssl")
    require(dnf="dnf", zypper="zypper", rpm="rpm", gpg="gnupg")
    if not all(file.exists() for file in (ARCHIVE, DEB, RPM)):
        raise SystemExit("dist/ lacks this version's packages. Run packaging/build.")
    with tempfile.TemporaryDirectory(prefix="chatmem-check-") as scratch:
        prepare(Path(scratch))
        # Every mount and process ends with the namespace. Its first process is a shell, which
        # reaps the daemons that exit.
        inside = [sys.executable, "-m", "bundling.checking", "--inside", scratch]
        command = [*_ISOLATED, "bash", "-c", '"$@"; exit $?', "init", *inside]
        if os.spawnvp(os.P_WAIT, command[0], command):
            raise SystemExit(1)
    print("The packages are good.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="packaging/check", description=__doc__)
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    os.umask(0o022)
    if inside := parser.parse_args().inside:
        use(inside)
    else:
        main()
