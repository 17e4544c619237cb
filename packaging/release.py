"""What a release is called, and where it is published."""

import os
import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DIST = ROOT / "dist"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
VERSION: str = re.findall(
    r'^__version__ = "(.+)"', (ROOT / "src/chatmem/__init__.py").read_text(encoding="utf-8"), re.M
)[0]
# Each with conda-forge's name for it.
PLATFORMS = {
    "linux-x86_64": "linux-64",
    "linux-aarch64": "linux-aarch64",
    "macos-arm64": "osx-arm64",
    "macos-x86_64": "osx-64",
    "windows-x86_64": "win-64",
}


def bundle_name(platform: str) -> str:
    """It unpacks to chatmem-VERSION/, with the program in bin/."""
    return f"chatmem-{VERSION}-{platform}.{'zip' if platform.startswith('windows') else 'tar.gz'}"


def repository() -> str | None:
    setting = tomllib.loads((ROOT / "packaging/release.toml").read_text(encoding="utf-8"))
    return (os.environ.get("CHATMEM_REPOSITORY") or setting["repository"]).rstrip("/") or None
