"""Running the daemon from login on, under the system's own manager."""

import sys

from chatmem.host.service.manager import Manager


def service_manager() -> Manager:
    if sys.platform == "darwin":
        from chatmem.host.service.launchd import Launchd as ThisSystems
    elif sys.platform == "win32":
        from chatmem.host.service.logon_task import LogonTask as ThisSystems
    else:
        from chatmem.host.service.systemd import Systemd as ThisSystems
    return ThisSystems()
