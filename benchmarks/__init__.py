"""Measurements of the installed `chatmem`. docs/benchmarks.md has the methods and figures."""

import sys
from pathlib import Path

PROGRAM = Path(sys.executable).with_name("chatmem")
