"""Running the daemon from login on, under the system's own manager."""

import sys

from chatmem.host.service.launchd import Launchd
from chatmem.host.service.logon_task import LogonTask
from chatmem.host.service.manager import Manager
from chatmem.host.service.systemd import Systemd


def service_manager() -> Manager:
    managers: dict[str, type[Manager]] = {"darwin": Launchd, "win32": LogonTask}
    return managers.get(sys.platform, Systemd)()
