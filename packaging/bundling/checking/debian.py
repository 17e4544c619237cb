"""The .deb, from its signed repository."""

import shutil

from bundling.checking.report import expect
from bundling.checking.root import Root
from bundling.checking.tampering import altered, hidden
from bundling.checking.user import User
from bundling.target import DEB
from bundling.tools import remove, run

_KEY = "/etc/apt/keyrings/chatmem.asc"


def check(root: Root) -> None:
    tree = root / "srv/site/apt"
    (root / _KEY).parent.mkdir(exist_ok=True)
    shutil.copyfile(tree / "chatmem.asc", root / _KEY)
    source = f"deb [signed-by={_KEY}] file:/srv/site/apt stable main\n"
    (root / "etc/apt/sources.list.d/chatmem.list").write_text(source)
    with hidden(tree / "dists/stable/InRelease", tree / "dists/stable/Release.gpg"):
        _expect_refusal(root, "an unsigned repository", "is not signed")
    with altered(tree / "dists/stable/InRelease", b"Label: "):
        _expect_refusal(root, "an altered index", "signature")
    with altered(tree / "pool" / DEB.name):
        _expect_refusal(root, "an altered package", "Hash Sum mismatch")

    root.run("apt-get", "update")
    root.run("apt-get", "install", "-y", "chatmem")
    members = run("bash", "-c", 'dpkg-deb --ctrl-tarfile "$0" | tar -t', DEB).split()
    expect("the .deb has no scripts", set(members) == {"./", "./control", "./md5sums"}, members)
    user = User(root, "deb", "/usr/bin/chatmem")
    user.first_run()
    root.run("apt-get", "install", "-y", "--reinstall", "chatmem")
    user.expect_answers("once the files were replaced under the daemon")
    user.chatmem("stop")
    changed = root.run("dpkg", "--verify", "chatmem")
    expect("dpkg finds its files unchanged", not changed, changed)

    before = user.data()
    for action in ("remove", "purge"):
        root.run("apt-get", action, "-y", "chatmem")
        gone = not (root / "opt/chatmem").exists() and not (root / "usr/bin/chatmem").is_symlink()
        expect(f"apt-get {action} takes the whole package", gone)
        expect(f"apt-get {action} leaves the user's data", user.data() == before)
        root.run("apt-get", "install", "-y", "chatmem")
    user.expect_answers("after a purge and a new install")
    user.chatmem("stop")
    root.run("apt-get", "purge", "-y", "chatmem")


def _expect_refusal(root: Root, what: str, reason: str) -> None:
    remove(root / "var/lib/apt/lists", "*")
    done = root.attempt("sh", "-c", "apt-get update && apt-get install -y chatmem")
    refused = done.returncode and reason in done.stderr and not (root / "opt/chatmem").exists()
    expect(f"apt refuses {what}", refused, done)
    remove(root / "var/lib/apt/lists", "*")
