"""Where other programs keep their files, by each platform's convention."""

import sys
from collections.abc import Mapping
from pathlib import Path

from chatmem.host.paths import HOME_VARIABLE


def home(environment: Mapping[str, str]) -> Path:
    return Path(environment.get(HOME_VARIABLE) or Path.home())


def xdg_config(environment: Mapping[str, str]) -> Path:
    return Path(environment.get("XDG_CONFIG_HOME") or home(environment) / ".config")


def xdg_data(environment: Mapping[str, str]) -> Path:
    return Path(environment.get("XDG_DATA_HOME") or home(environment) / ".local/share")


def application_settings(environment: Mapping[str, str]) -> Path:
    """The folder in which desktop programs, such as VS Code, each have their own."""
    if sys.platform == "darwin":
        return home(environment) / "Library/Application Support"
    if sys.platform == "win32":
        return Path(environment.get("APPDATA") or home(environment) / "AppData/Roaming")
    return xdg_config(environment)
