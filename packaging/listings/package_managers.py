"""Definitions for Homebrew, the AUR, COPR and OBS, Scoop and winget. All install the bundles."""

import re
from pathlib import Path

from bundling.target import OLDEST_GLIBC
from listings.published import (
    KEYWORDS,
    LICENSE,
    NEXT_STEP,
    SUMMARY,
    WINDOWS_INSTALLER,
    Files,
    Published,
    as_json,
)
from release import PLATFORMS, VERSION, bundle_name

_TEMPLATES = Path(__file__).with_name("templates")


def package_manager_files(published: Published) -> Files:
    winget_id = f"{published.owner}.chatmem"
    winget = f"winget/manifests/{winget_id[0].lower()}/{published.owner}/chatmem/{VERSION}"
    templates = {
        "tap/Formula/chatmem.rb": "chatmem.rb",
        "aur/PKGBUILD": "PKGBUILD",
        "aur/.SRCINFO": "SRCINFO",
        "rpm/chatmem.spec": "chatmem.spec",
        "rpm/chatmem-rpmlintrc": "rpmlintrc",
        "rpm/_service": "service.xml",
        f"{winget}/{winget_id}.yaml": "winget-version.yaml",
        f"{winget}/{winget_id}.installer.yaml": "winget-installer.yaml",
        f"{winget}/{winget_id}.locale.en-US.yaml": "winget-locale.yaml",
    }
    values = _values(published) | {"WINGET_ID": winget_id}
    files: Files = {path: _fill(name, values) for path, name in templates.items()}
    return files | {"tap/bucket/chatmem.json": as_json(_scoop_manifest(published), indent=4)}


def _values(published: Published) -> dict[str, str]:
    values = {
        "VERSION": VERSION,
        "SUMMARY": SUMMARY,
        "LICENSE": LICENSE,
        "KEYWORDS": ", ".join(KEYWORDS),
        "NEXT_STEP": NEXT_STEP,
        "REPOSITORY": published.repository,
        "OWNER": published.owner,
        "GLIBC": OLDEST_GLIBC,
    }
    downloads = {each.upper().replace("-", "_"): bundle_name(each) for each in PLATFORMS}
    for key, name in (downloads | {"INSTALLER": WINDOWS_INSTALLER}).items():
        values[f"{key}_FILE"] = name
        values[f"{key}_URL"] = published.url(name)
        values[f"{key}_SHA256"] = published.checksums[name]
    return values


def _fill(template: str, values: dict[str, str]) -> str:
    # These formats already give $, % and braces a meaning.
    text = (_TEMPLATES / f"{template}.in").read_text(encoding="utf-8")
    return re.sub(r"@([A-Z0-9_]+)@", lambda match: values[match[1]], text)


def _scoop_manifest(published: Published) -> dict[str, object]:
    bundle = bundle_name("windows-x86_64")
    download = {"url": published.url(bundle), "hash": published.checksums[bundle]}
    return {
        "version": VERSION,
        "description": SUMMARY,
        "homepage": published.repository,
        "license": LICENSE,
        "notes": NEXT_STEP,
        "architecture": {"64bit": download},
        "extract_dir": f"chatmem-{VERSION}",
        # A shim of an .exe is an .exe, which clients can start without a shell.
        "bin": [["python\\python.exe", "chatmem", "-I -m chatmem"]],
        # Windows cannot delete a running program, and the daemon outlives its clients.
        "pre_uninstall": '& "$dir\\bin\\chatmem.cmd" stop',
    }
