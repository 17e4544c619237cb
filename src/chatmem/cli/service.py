"""`chatmem install`, `uninstall`, `start`, `stop` and `restart`."""

import time
from typing import Annotated

from typer import Option

from chatmem.cli import terminal
from chatmem.cli._root import AsJson, Yes, root
from chatmem.cli.opening import open_memory
from chatmem.host import patience
from chatmem.host.database_url import save_database_url
from chatmem.host.paths import Paths
from chatmem.host.service import service_manager
from chatmem.host.service.manager import Definition
from chatmem.records.errors import Unavailable
from chatmem.rpc.api import Api, Json


@root.command("install")
def install(as_json: AsJson = False) -> None:
    """Run the daemon from every login on, so that no chat is missed."""
    paths = Paths.from_environment()
    said = install_service(paths)
    terminal.print_result(as_json, {"service": service_state(paths)}, said)


def install_service(paths: Paths) -> str:
    manager = service_manager()
    paths.prepare()
    is_available = manager.is_available()
    if is_available and manager.file.exists():
        manager.stop()
    # Opened first, so that only a database address that works is saved.
    open_memory()
    save_database_url(paths)
    manager.write(Definition.of_this_process(paths))
    if is_available:
        manager.register()
    _start(paths)
    if is_available:
        return f"Installed {manager.file}, and started the service."
    return (
        f"Wrote {manager.file}, but {manager.name} does not run here, so nothing starts it at "
        "login. The daemon is running; after a restart, run `chatmem start`."
    )


@root.command("uninstall")
def uninstall(
    purge: Annotated[
        bool, Option("--purge", help="Also delete every stored chat, the backups and the cache.")
    ] = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Remove the service. Your chats stay, unless you add --purge."""
    paths, manager = Paths.from_environment(), service_manager()
    question = f"Delete all chats, notes and backups in {paths.data}, for good?"
    if purge:
        terminal.ask_before_deleting(question, yes, "nothing was removed.")
    is_ours = manager.file.is_file() and manager.data_directory() in (None, paths.data)
    if is_ours and manager.is_available():
        manager.stop()
        manager.unregister()
    if is_ours:
        manager.file.unlink()
    _stop(paths)
    said = ["Removed the service." if is_ours else "No service was installed."]
    if purge:
        from chatmem.host.purging import purge as delete_files

        said.append("Deleted chatmem's data and cache.")
        said += [f"Left the other files in {folder}." for folder in delete_files(paths)]
        said.append("`chatmem disconnect` takes it out of your clients' settings.")
    else:
        said.append(f"Your chats remain in {paths.data}.")
    terminal.print_result(as_json, {"uninstalled": is_ours, "purged": purge}, *said)


@root.command("start")
def start(as_json: AsJson = False) -> None:
    """Start the daemon, and keep it running until it is stopped."""
    pid = _start(Paths.from_environment())
    terminal.print_result(as_json, {"running": True, "pid": pid}, f"Running (pid {pid}).")


@root.command("stop")
def stop(as_json: AsJson = False) -> None:
    """Stop the daemon and its database. The next call from any client starts them again."""
    stopped = _stop(Paths.from_environment())
    said = "Stopped." if stopped else "chatmem was not running."
    terminal.print_result(as_json, {"stopped": stopped}, said)


@root.command("restart")
def restart(as_json: AsJson = False) -> None:
    """Stop the daemon and start it again, which takes up changed settings."""
    _stop(Paths.from_environment())
    start(as_json)


def service_state(paths: Paths) -> Json | None:
    manager = service_manager()
    if not manager.serves(paths):
        return None
    running = manager.is_available() and manager.is_running()
    return {"manager": manager.name, "path": str(manager.file), "running": running}


def _start(paths: Paths) -> int:
    manager = service_manager()
    if manager.serves(paths) and manager.is_available() and not manager.is_running():
        api = Api(paths)
        api.stop(terminal.warn)
        manager.start()
        deadline = time.monotonic() + patience.one_wait()
        while not api.daemon.is_running():
            if time.monotonic() > deadline:
                raise Unavailable(f"{manager.name} did not start the daemon. Run `chatmem doctor`.")
            time.sleep(0.05)
    return int(open_memory().post("stay", {})["pid"])


def _stop(paths: Paths) -> bool:
    from chatmem.host.postgres.embedded import stop_orphan

    api = Api(paths)
    was_running = api.daemon.is_running()
    manager = service_manager()
    if manager.serves(paths) and manager.is_available():
        manager.stop()
    api.stop(terminal.warn)
    stop_orphan(paths)
    return was_running
