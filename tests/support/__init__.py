"""Helpers that the tests share."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

SAMPLES = Path(__file__).parent.parent / "samples"
# Kept between runs, so Postgres and the model are downloaded once. Not under a private
# directory: under root, the Postgres account has to reach it.
CACHE = Path(tempfile.gettempdir(), f"chatmem-test-cache-{os.geteuid()}")


def scratch_directory():
    """A new directory that the Postgres account can pass through."""
    directory = Path(tempfile.mkdtemp(prefix="chatmem-test-")).resolve()
    directory.chmod(0o711)
    return directory


def require_program(name, how_to_install):
    """The program's path. Without it the test is skipped, except in CI."""
    if found := shutil.which(name):
        return found
    reason = f"needs {name}: {how_to_install}"
    return pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)


def require_root(why):
    if os.geteuid() != 0 or sys.platform != "linux":
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs root on Linux, {why}")
