"""The parts of a build that need no download. packaging/check tries the real packages."""

import hashlib
import json
import os
import subprocess
import sys
import tarfile
import zipfile
from xml.etree import ElementTree

import pytest

from bundling import linux, macos
from bundling.__main__ import write_checksums
from bundling.archive import write_archive
from bundling.tools import fill, run
from release import VERSION
from tests.support import require_program


def script(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"#!/bin/sh\n{text}\n")
    file.chmod(0o755)


@pytest.fixture
def bundle(tmp_path):
    folder = tmp_path / "my tools" / f"chatmem-{VERSION}"
    fill("chatmem", folder / "bin/chatmem")
    script(folder / "python/bin/python3", f'exec "{sys.executable}" "$@"')
    return folder


def test_the_launcher_follows_links_and_ignores_the_users_python(bundle, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "first").symlink_to(bundle / "bin/chatmem")
    (link := tmp_path / "bin/chatmem").symlink_to("../first")
    (tmp_path / "chatmem.py").write_text("raise SystemExit(9)")
    env = {"HOME": str(tmp_path), "PATH": "/nowhere", "CDPATH": "/"}
    env |= {"PYTHONPATH": str(tmp_path), "PYTHONHOME": str(tmp_path)}
    assert VERSION in run("bin/chatmem", "--version", cwd=tmp_path, env=env)
    (tmp_path / ".cursor").mkdir()
    run(link, "connect", "cursor", env=env)
    written = json.loads((tmp_path / ".cursor/mcp.json").read_text())
    assert written["mcpServers"]["chatmem"]["command"] == str(link)


def test_archives_unpack_to_one_folder_and_name_no_builder(bundle, tmp_path):
    write_archive(bundle, tmp_path / "a.tar.gz", quick=True)
    write_archive(bundle, tmp_path / "a.zip", quick=True)
    launcher = f"chatmem-{VERSION}/bin/chatmem"
    with tarfile.open(tmp_path / "a.tar.gz") as tar, zipfile.ZipFile(tmp_path / "a.zip") as zipped:
        assert (tar.getmember(launcher).mode, {each.uname for each in tar}) == (0o755, {"root"})
        assert launcher in zipped.namelist()


def test_checksums_cover_this_version_alone(tmp_path):
    ours = [f"chatmem-{VERSION}.tar.gz", f"chatmem_{VERSION}_arm64.deb"]
    for name in [*ours, f"chatmem-{VERSION}1.tar.gz", "chatmem-0.0.1.tar.gz"]:
        (tmp_path / name).write_bytes(b"x")
    write_checksums(tmp_path)
    digest = hashlib.sha256(b"x").hexdigest()
    assert (tmp_path / "SHA256SUMS").read_text() == "".join(f"{digest}  {n}\n" for n in ours)


@pytest.mark.skipif(sys.platform != "linux", reason="a Linux package")
@pytest.mark.parametrize("address", ["", "https://example.org/chatmem"])
def test_the_deb_installs_under_opt(bundle, tmp_path, monkeypatch, address):
    require_program("dpkg-deb", "install dpkg")
    monkeypatch.setattr(linux, "repository", lambda: address)
    linux.write_deb(bundle, deb := tmp_path / "a.deb", quick=True, work=tmp_path)
    assert run("dpkg-deb", "--field", deb, "Version").strip() == VERSION
    assert run("dpkg-deb", "--field", deb, "Homepage").strip() == address
    assert "./usr/bin/chatmem -> /opt/chatmem/bin/chatmem" in run("dpkg-deb", "--contents", deb)


@pytest.fixture
def apple(tmp_path, monkeypatch):
    """Stand-ins that note their calls, so this shows the order of the steps and no more."""
    log = tmp_path / "calls"
    for name in ("codesign", "pkgbuild", "productbuild", "xcrun"):
        verdict = '{\\"id\\": \\"1\\", \\"status\\": \\"$VERDICT\\"}'
        script(tmp_path / "apple" / name, f'echo "{name} $*" >> "{log}"; echo "{verdict}"')
    monkeypatch.setenv("PATH", f"{tmp_path / 'apple'}:{os.environ['PATH']}")
    return lambda: log.read_text().splitlines()


def test_the_pkg_is_signed_and_notarised_only_when_asked(bundle, tmp_path, monkeypatch, apple):
    (bundle / "python/bin/python3").write_bytes(b"\xcf\xfa\xed\xfe")

    def build():
        macos.sign(bundle)
        macos.write_pkg(bundle, tmp_path / "a.pkg", work=tmp_path)

    build()
    assert [call.split()[0] for call in apple()] == ["pkgbuild", "productbuild"]
    assert "--sign" not in apple()[1]
    distribution = ElementTree.parse(tmp_path / "pkg/distribution.xml")
    assert distribution.find("pkg-ref").get("version") == VERSION

    for name in ("APPLICATION_IDENTITY", "INSTALLER_IDENTITY", "NOTARY_PROFILE"):
        monkeypatch.setenv(f"CHATMEM_APPLE_{name}", name)
    monkeypatch.setenv("VERDICT", "Accepted")
    build()
    signing, _, product, submitting, stapling = apple()[2:]
    assert "--sign APPLICATION_IDENTITY --entitlements" in signing
    assert "--sign INSTALLER_IDENTITY" in product
    assert "--keychain-profile NOTARY_PROFILE" in submitting
    assert stapling.startswith("xcrun stapler staple")

    monkeypatch.setenv("VERDICT", "Invalid")
    with pytest.raises(SystemExit, match="Apple did not accept"):
        build()


def test_signing_gets_the_bundle_back_from_its_tarball(bundle, tmp_path):
    (bundle / "python/bin/link").symlink_to("python3")
    write_archive(bundle, tmp_path / "a.tar.gz", quick=True)
    again = macos.unpack(tmp_path / "a.tar.gz", work=tmp_path)
    assert os.access(again / "bin/chatmem", os.X_OK)
    assert os.readlink(again / "python/bin/link") == "python3"


def test_repositories_need_a_key_file_and_do_not_show_a_key_given_in_its_place():
    env = {"PYTHONPATH": os.path.dirname(os.path.dirname(linux.__file__))}
    command = [sys.executable, "-m", "bundling", "repositories"]
    done = subprocess.run(command, env=env | {"CHATMEM_SIGNING_KEY": "SECRET"}, capture_output=True)
    assert (done.returncode, b"SECRET" in done.stderr) == (1, False)
    assert done.stderr.startswith(b"Set CHATMEM_SIGNING_KEY")
