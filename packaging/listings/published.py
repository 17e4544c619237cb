"""The facts that every listing states: where a release's files are, and their checksums."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path

from bundling import target
from release import PLATFORMS, PROJECT, VERSION, bundle_name, repository

# A listing's files, by their paths.
Files = dict[str, str | bytes]

SUMMARY: str = PROJECT["description"].rstrip(".")
LICENSE: str = PROJECT["license"]
KEYWORDS = ["chat-history", "llm", "mcp", "memory", "search"]
NEXT_STEP = "Run 'chatmem init' to capture your chats and connect your clients."
WHEEL = target.WHEEL.name
WINDOWS_INSTALLER = f"chatmem-{VERSION}-windows-x86_64-setup.exe"

_LISTED = [*map(bundle_name, PLATFORMS), WINDOWS_INSTALLER, WHEEL]
# The download links and the MCP registry's namespace are GitHub's.
_ADDRESS = re.compile(r"https://github\.com/([A-Za-z0-9-]+)/[A-Za-z0-9._-]+(?<!\.git)")
_CHECKSUM_LINE = re.compile(r"^([0-9a-f]{64}) [ *](.+)$", re.M)


class Unlistable(Exception):
    """The message names the cause and the cure."""


@dataclass(frozen=True)
class Published:
    repository: str
    owner: str
    checksums: dict[str, str]
    wheel: bytes

    @classmethod
    def read(cls, dist: Path) -> "Published":
        if not re.fullmatch(r"\d+\.\d+\.\d+", VERSION):
            raise Unlistable(f"Only a version of three numbers can be listed, not {VERSION}.")
        address, owner = _address_and_owner()
        checksums = _read_checksums(dist / "SHA256SUMS")
        wheel = (dist / WHEEL).read_bytes() if (dist / WHEEL).is_file() else b""
        if hashlib.sha256(wheel).hexdigest() != checksums[WHEEL]:
            raise Unlistable(
                f"{dist / WHEEL} is missing, or does not match its checksum. The Claude Desktop "
                "bundle carries it, so put the release's own wheel there."
            )
        return cls(address, owner, checksums, wheel)

    def url(self, name: str) -> str:
        return f"{self.repository}/releases/download/v{VERSION}/{name}"


def as_json(value: object, indent: int = 2) -> str:
    return json.dumps(value, indent=indent) + "\n"


def _address_and_owner() -> tuple[str, str]:
    cure = "Set `repository` in packaging/release.toml, or CHATMEM_REPOSITORY."
    if not (address := repository()):
        raise Unlistable(f"The repository's address is not set, and listings link to it. {cure}")
    if not (match := _ADDRESS.fullmatch(address)):
        raise Unlistable(f"{address!r} is not of the form https://github.com/OWNER/NAME. {cure}")
    return address, match[1]


def _read_checksums(file: Path) -> dict[str, str]:
    if not file.is_file():
        raise Unlistable(f"There is no {file}. Run packaging/build first.")
    lines = _CHECKSUM_LINE.findall(file.read_text(encoding="utf-8"))
    checksums = {name: checksum for checksum, name in lines}
    if missing := [name for name in _LISTED if name not in checksums]:
        raise Unlistable(
            f"{file} has no checksum for {', '.join(missing)}. Each platform builds its own "
            "files: gather them as docs/releasing.md describes."
        )
    return checksums
