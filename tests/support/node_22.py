"""Node 22 and the npm packages that .ci/typescript installs."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent.parent
NODE_BIN = ROOT / ".venv/node22/bin"


def node_environment(scratch, *packages):
    """A clean one, with Node on its PATH. Skips the test, except in CI, if something is missing."""
    if missing := [path for path in (NODE_BIN / "node", *packages) if not path.exists()]:
        reason = f"needs {missing[0].name}: run `bash .ci/telemetry-worker && bash .ci/typescript`"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return {
        "HOME": str(scratch),
        "PATH": f"{NODE_BIN}{os.pathsep}{os.defpath}",
        "npm_config_offline": "true",
        "npm_config_audit": "false",
        "npm_config_fund": "false",
        "npm_config_update_notifier": "false",
    }
