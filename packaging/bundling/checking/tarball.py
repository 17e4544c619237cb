"""The tarball, in the least convenient place and environment."""

import shutil
from pathlib import Path

from bundling.checking.report import expect
from bundling.checking.root import Root
from bundling.checking.user import User
from bundling.interpreter import PACKAGES, PROGRAM
from bundling.target import FOLDER
from bundling.tools import empty_folder, run

_PLACE = f"/srv/our tools #1 (100%)/{FOLDER}"
_OTHER_PYTHON = "/srv/other-python"


def check(root: Root, scratch: Path) -> None:
    bundle, unpacked = empty_folder(root / _PLACE), scratch / FOLDER
    run("mount", "--bind", "-o", "ro", unpacked, bundle)
    (root / "usr/local/bin/chatmem").symlink_to(f"../../..{_PLACE}/bin/chatmem")
    for name in ("chatmem", "json", "sitecustomize", "encodings"):
        (empty_folder(root / _OTHER_PYTHON / name) / "__init__.py").write_text(
            "raise SystemExit(9)"
        )
    variables = [f"PYTHON{name}={_OTHER_PYTHON}" for name in ("PATH", "HOME", "USERBASE")]
    (empty_folder(root / _OTHER_PYTHON / PACKAGES) / "other.pth").write_text(
        "import os; os._exit(9)"
    )
    user = User(root, "tar", "/usr/local/bin/chatmem", *variables)
    user.first_run()
    _check_libraries(root, user, unpacked)
    user.chatmem("stop")

    # A set of packages is known by its files' names, so this stands for a bundle with others.
    cache = user.home / ".cache/chatmem"
    before = list(cache.glob("postgres-*/bin"))
    [package] = (unpacked / "python" / PACKAGES).glob("chatmem/carried/postgres-*/tzdata-*")
    package.rename(package.with_name(package.name.replace("tzdata-", "tzdata-1")))
    user.expect_answers("after a change of Postgres's packages")
    after = list(cache.glob("postgres-*/bin"))
    expect("the new Postgres replaced the old", len(after) == 1 and after != before, after)
    user.chatmem("stop")


def _check_libraries(root: Root, user: User, unpacked: Path) -> None:
    key, certificate = root / "srv/key.pem", root / "srv/certificate.pem"
    run(
        *("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=check"),
        *("-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"),
        *("-keyout", key, "-out", certificate),
    )
    key.chmod(0o644)
    shutil.copyfile(Path(__file__).with_name("probe.py"), root / "srv/probe.py")
    probe = (f"{_PLACE}/python/{PROGRAM}", "/srv/probe.py")
    expect("every module loads, and a diagram is drawn", user.run(*probe, "modules") == "")
    answer = user.run(*probe, "tls").split()
    expect("the Notion and S3 clients refuse an unknown signer", answer == ["refused"] * 2, answer)
    with (unpacked / "python/ssl/cacert.pem").open("a") as roots:
        roots.write(certificate.read_text())
    answer = user.run(*probe, "tls").split()
    expect("both trust the bundle's roots on a system with none", answer == ["hello"] * 2, answer)
