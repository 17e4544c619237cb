"""Which of conda-forge's files make up Postgres. `python -m scripts.pin_postgres` writes them."""

import platform
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

FILE = Path(__file__).with_name("pins.toml")


@dataclass(frozen=True)
class Package:
    # Within the channel, such as noarch/tzdata-2026c-h151e31d_0.conda.
    path: str
    size: int
    sha256: str

    @property
    def file_name(self) -> str:
        return self.path.rpartition("/")[2]


def this_platform() -> str:
    """As conda-forge names it."""
    machine = platform.machine().lower()
    if machine in ("x86_64", "amd64"):
        machine = "64"
    system = {"darwin": "osx", "win32": "win"}.get(sys.platform, sys.platform)
    return f"{system}-{machine}"


def read() -> dict[str, dict[int, list[Package]]]:
    """By platform, then by major version."""
    return {
        name: {int(major): [Package(**each) for each in rows] for major, rows in majors.items()}
        for name, majors in tomllib.loads(FILE.read_text(encoding="utf-8")).items()
    }


def pinned(major: int) -> list[Package]:
    """Empty if this platform has no pins for that version."""
    return read().get(this_platform(), {}).get(major, [])


def specifications(major: int) -> list[str]:
    """What a solver is asked for."""
    return [f"postgresql {major}.*", "pgvector"]
