"""The .rpm and its repository. The root is not one of rpm's, so dependencies go unresolved."""

import subprocess
import tempfile
from pathlib import Path

from bundling.checking.report import expect
from bundling.checking.root import Root
from bundling.checking.tampering import altered, hidden
from bundling.checking.user import User
from bundling.target import MACHINE, RPM
from bundling.tools import attempt, empty_folder, run
from release import VERSION


def check(root: Root, scratch: Path) -> None:
    tree = root / "srv/site/rpm"
    package = tree / RPM.name
    rpm = ("rpm", "--root", str(root.folder), "--dbpath", "/var/lib/rpm")
    expect("rpm -K fails without the key", attempt(*rpm, "-K", package).returncode)
    run(*rpm, "--import", tree / "chatmem.asc")
    expect("rpm -K passes with it", "signatures OK" in run(*rpm, "-K", package))
    with altered(package):
        expect("rpm -K fails on an altered package", attempt(*rpm, "-K", package).returncode)
    name = run(*rpm, "-qp", package).strip()
    expect(f"rpm -qp says {name}", name == f"chatmem-{VERSION}-1.{MACHINE}")
    expect("the .rpm has no scripts", not run(*rpm, "-qp", "--scripts", package).strip())

    run(*rpm, "--install", "--nodeps", package)
    user = User(root, "rpm", "/usr/bin/chatmem")
    user.first_run()
    user.chatmem("stop")
    expect("rpm -V finds its files unchanged", not run(*rpm, "-V", "--nodeps", "chatmem"))
    before = user.data()
    run(*rpm, "--erase", "chatmem")
    expect("rpm -e takes the whole package", not (root / "opt/chatmem").exists())
    expect("rpm -e leaves the user's data", user.data() == before)

    for manager in ("dnf", "zypper"):
        done = _search(manager, tree, scratch)
        expect(f"{manager} accepts the repository", VERSION in done.stdout, done)
        with altered(tree / "repodata/repomd.xml", b"<revision>"):
            done = _search(manager, tree, scratch)
            expect(f"{manager} refuses an altered index", _is_refusal(done), done)
        with hidden(tree / "repodata/repomd.xml.asc"):
            done = _search(manager, tree, scratch)
            expect(f"{manager} refuses an unsigned repository", _is_refusal(done), done)


def _is_refusal(done: subprocess.CompletedProcess[str]) -> bool:
    return VERSION not in done.stdout and "sign" in (done.stdout + done.stderr).lower()


def _search(manager: str, tree: Path, scratch: Path) -> subprocess.CompletedProcess[str]:
    """From an empty system, so that nothing is cached."""
    system = Path(tempfile.mkdtemp(dir=scratch))
    folder = empty_folder(system / "etc/zypp/repos.d")
    (folder / "chatmem.repo").write_text(
        f"[chatmem]\nname=chatmem\nbaseurl={tree.as_uri()}\ngpgkey={tree.as_uri()}/chatmem.asc\n"
        "gpgcheck=1\nrepo_gpgcheck=1\n"
    )
    if manager == "dnf":
        options = [f"--installroot={system}", "--releasever=1", f"--setopt=reposdir={folder}"]
        return attempt("dnf", "-y", *options, "repoquery", "chatmem")
    options = ["--root", str(system), "--non-interactive", "--gpg-auto-import-keys"]
    return attempt("zypper", *options, "search", "--details", "chatmem")
