"""The machine that is built for, which is the one that builds, and the names of its files."""

import platform
import sys

from release import DIST, ROOT, VERSION, bundle_name

SYSTEM = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
_IS_ARM = platform.machine().lower() in ("arm64", "aarch64")
MACHINE = ("arm64" if SYSTEM == "macos" else "aarch64") if _IS_ARM else "x86_64"
PLATFORM = f"{SYSTEM}-{MACHINE}"
DEBIAN_MACHINE = "arm64" if _IS_ARM else "amd64"
# Dependencies are chosen for these, however new the machine that builds.
OLDEST_GLIBC, OLDEST_MACOS = "2.28", "14.0"

WORK = ROOT / ".venv/packaging/work"
FOLDER = f"chatmem-{VERSION}"
WHEEL = DIST / f"{FOLDER}-py3-none-any.whl"
SDIST = DIST / f"{FOLDER}.tar.gz"
ARCHIVE = DIST / bundle_name(PLATFORM)
DEB = DIST / f"chatmem_{VERSION}_{DEBIAN_MACHINE}.deb"
RPM = DIST / f"{FOLDER}-1.{MACHINE}.rpm"
PKG = DIST / f"{FOLDER}-{PLATFORM}.pkg"
