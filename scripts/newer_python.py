"""Finding a Python that is new enough. This runs on those that are not, such as Apple's 3.9."""

from __future__ import annotations

import glob
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator

# In order of preference: the newest Python is the last to get wheels.
_NAMES = ("python3.13", "python3.12", "python3.11", "python3.14", "python3.1[5-9]", "python3")
# Where Homebrew, MacPorts, python.org, pyenv, uv, mise and conda put theirs, on PATH or not.
_FOLDERS = (
    *("/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin"),
    "/Library/Frameworks/Python.framework/Versions/*/bin",
    *("~/.local/bin", "~/.pyenv/versions/*/bin", "~/.local/share/uv/python/*/bin"),
    *("~/.local/share/mise/installs/python/*/bin", "~/mini*3/bin", "~/anaconda3/bin"),
)
_CURES = {
    "darwin": "Run `brew install python@3.13`, or the installer from python.org/downloads",
    "win32": "Run `winget install Python.Python.3.13`, and use `py -3.13`",
}
_LINUX_CURE = (
    "Run `sudo apt install python3.11-venv`, `sudo dnf install python3.11` or "
    "`uv python install 3.13`"
)


def hand_over() -> None:
    """Run this command again with a newer Python, or end it with what to do."""
    too_old = f"chatmem needs Python 3.11 or later, and this is {sys.version.split()[0]}."
    newer = next(filter(_is_new_enough, _candidates()), None)
    if newer is None:
        cure = _CURES.get(sys.platform, _LINUX_CURE)
        sys.exit(f"{too_old} No newer one was found.\n{cure}. Then run this command again.")
    # Under -m, Python does not yet say which module was asked for.
    if not os.path.isfile(sys.argv[0]):
        sys.exit(f"{too_old} Run the same command with {shlex.quote(newer)}.")
    print(f"{too_old} Using {newer}.", file=sys.stderr, flush=True)
    os.execv(newer, [newer, *sys.argv])


def _candidates() -> Iterator[str]:
    on_path = [glob.escape(folder) for folder in os.get_exec_path() if os.path.isabs(folder)]
    for folders in (on_path, [os.path.expanduser(folder) for folder in _FOLDERS]):
        for name in _NAMES:
            for folder in folders:
                yield from sorted(glob.glob(os.path.join(folder, name)))


def _is_new_enough(python: str) -> bool:
    """By running it, since a version manager has shims for Pythons that it will not start."""
    probe = [python, "-c", "import sys, ssl, venv; sys.exit(sys.version_info < (3, 11))"]
    try:
        done = subprocess.run(probe, stdin=subprocess.DEVNULL, capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0
