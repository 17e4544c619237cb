"""Notes conda-forge's address in the package, so that py-rattler is needed only to build it."""

import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from rattler import Channel

_PLACE = "chatmem/host/postgres/channel.txt"


class WheelHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        if version == "editable":
            file = Path(self.root, "src", _PLACE)
        else:
            file = Path(self._scratch.name, "channel.txt")
            build_data["force_include"][str(file)] = _PLACE
        file.write_text(Channel("conda-forge").base_url.rstrip("/"), encoding="utf-8")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
