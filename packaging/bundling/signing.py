"""Signing with one key, in a keyring that lasts only as long as the work."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bundling.tools import attempt, run


class Signer:
    def __init__(self, home: Path, passphrase: str) -> None:
        self._home = home
        # In a file, since other users can read a command line.
        (home / "passphrase").write_text(f"{passphrase}\n", encoding="utf-8")
        settings = f"batch\nyes\npinentry-mode loopback\npassphrase-file {home / 'passphrase'}\n"
        (home / "gpg.conf").write_text(f"{settings}digest-algo SHA256\n")

    def gpg(self, *arguments: str | Path) -> str:
        return run("gpg", "--homedir", self._home, "--armor", *arguments)

    def fingerprint(self) -> str:
        lines = self.gpg("--with-colons", "--list-secret-keys").splitlines()
        if sum(line.startswith("sec:") for line in lines) != 1:
            raise SystemExit("The signing key's file must hold exactly one private key.")
        return next(line.split(":")[9] for line in lines if line.startswith("fpr:"))

    def sign_rpm(self, rpm: Path) -> None:
        macros = {"_gpg_name": self.fingerprint(), "_gpg_path": self._home}
        options = [f"--define={name} {value}" for name, value in macros.items()]
        # Debian's rpm looks for a gpg2, which a separate package provides.
        run("rpmsign", *options, "--define=__gpg /usr/bin/gpg", "--delsign", rpm)
        run("rpmsign", *options, "--define=__gpg /usr/bin/gpg", "--addsign", rpm)


@contextmanager
def keyring(passphrase: str) -> Iterator[Signer]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        try:
            yield Signer(Path(home), passphrase)
        finally:
            attempt("gpgconf", "--homedir", home, "--kill", "gpg-agent")
