"""Getting a daemon that is ready, and showing what a first run waits for."""

import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from chatmem.cli import terminal
from chatmem.host import patience
from chatmem.host.database_url import database_url
from chatmem.host.paths import Paths
from chatmem.records.errors import ChatmemError, Unavailable
from chatmem.rpc.api import Api, Json
from chatmem.rpc.daemon import Daemon


def open_memory(*, with_model: bool = False) -> Api:
    api = Api(Paths.from_environment(), terminal.long_work_shown)
    state = api.post("open", {"retry": True})
    if _waiting_for(state, with_model):
        state = _show_progress(api, state, with_model)
    if not state["ready"]:
        raise Unavailable(state["problem"])
    if with_model and state["model_problem"]:
        terminal.warn(f"For now, search uses words only: {state['model_problem']}.")
    return api


def start_ahead() -> None:
    """Has a stopped daemon start while this command goes on with its slow imports."""
    daemon = Daemon(Paths.from_environment())

    def start() -> None:
        # `open_memory` meets the same failure, and reports it.
        with suppress(ChatmemError, OSError):
            daemon.ensure_started()

    threading.Thread(target=start, name="starter", daemon=True).start()


def warn_if_not_moved(paths: Paths) -> None:
    from chatmem.host.version_0_3 import awaits_move

    if awaits_move(paths):
        terminal.warn("The chats of chatmem 0.3 are missing here until you run `chatmem init`.")


def is_set_up(paths: Paths) -> bool:
    """Whether there is a database. If not, opening the memory would make one."""
    return os.path.lexists(paths.postgres) or database_url(paths) is not None


def _show_progress(api: Api, state: Json, with_model: bool) -> Json:
    announced = set()
    model_bytes = 0
    moved_at = time.monotonic()
    with terminal.progress_bars() as bars:
        while stage := _waiting_for(state, with_model):
            doing = stage["doing"]
            if stage.get("is_download") and not (doing in announced or sys.stderr.isatty()):
                terminal.warn(f"{doing} (first run only)…")
            announced.add(doing)
            terminal.show_stage(bars, stage)
            size = _size_of(api.paths.models)
            # The daemon reports its own stalls, but not those of the model's download.
            if size != model_bytes or not state["ready"]:
                model_bytes, moved_at = size, time.monotonic()
            elif time.monotonic() - moved_at > patience.whole_call():
                return state | {"model_problem": f"the embedding model is still {state['model']}"}
            time.sleep(0.05)
            state = api.post("open", {})
    return state


def _size_of(folder: str) -> int:
    # A download renames its files as it goes.
    with suppress(OSError):
        return sum(file.stat().st_size for file in Path(folder).rglob("*"))
    return 0


def resolve_ids(api: Api, given: list[str] | None) -> list[str]:
    """Whole ids, from any unique starts of them."""
    prefixes = [prefix for each in given or [] for prefix in each.split(",")]
    return [api.post("resolve", {"prefix": prefix})["id"] for prefix in prefixes]


def _waiting_for(state: Json, with_model: bool) -> Json | None:
    """The stage of set-up that is under way, if any."""
    if not state["ready"]:
        return None if state["problem"] else state["stage"]
    if with_model and state["model"] in ("loading", "downloading"):
        doing = f"{state['model'].capitalize()} the embedding model"
        return {"doing": doing, "done": 0, "total": 0, "is_download": state["model"] != "loading"}
    return None
