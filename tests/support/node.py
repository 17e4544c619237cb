"""Running the checks in tests/notes/node, which use other projects' own npm packages."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support import require_program

_ROOT = Path(__file__).parent.parent.parent
_MODULES = _ROOT / ".venv/node/node_modules"
_INSTALL = "npm install --prefix .venv/node @notionhq/client@5 typescript@5 mermaid@11 jsdom@24"


def run_node(script, given):
    """What the script prints as JSON, given this on its standard input."""
    node = require_program("node", "install Node 20 or later")
    if not all((_MODULES / name).is_dir() for name in ("mermaid", "@notionhq", "typescript")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs: {_INSTALL}")
    command = [node, _ROOT / "tests/notes/node" / script, _MODULES]
    done = subprocess.run(command, input=given, capture_output=True, text=True, env={})
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
