"""Getting a daemon that is ready, and showing what a first run waits for."""

import os
import sys
import time

from chatmem.cli import terminal
from chatmem.client.api import Api, Json
from chatmem.host.database_url import database_url
from chatmem.host.paths import Paths
from chatmem.records.errors import Unavailable


def open_memory(*, with_model: bool = False) -> Api:
    api = Api(Paths.from_environment())
    state = api.post("open", {"retry": True})
    if _waiting_for(state, with_model):
        state = _show_progress(api, state, with_model)
    if not state["ready"]:
        raise Unavailable(state["problem"])
    if with_model and state["model_problem"]:
        terminal.warn(f"For now, search uses words only: {state['model_problem']}.")
    return api


def warn_if_not_moved(paths: Paths) -> None:
    from chatmem.host.version_0_3 import awaits_move

    if awaits_move(paths):
        terminal.warn("The chats of chatmem 0.3 are missing here until you run `chatmem init`.")


def is_set_up(paths: Paths) -> bool:
    """If not, opening the memory would make one."""
    return os.path.lexists(paths.postgres) or database_url(paths) is not None


def _show_progress(api: Api, state: Json, with_model: bool) -> Json:
    announced = set()
    with terminal.progress_bars() as bars:
        task = bars.add_task("", total=None)
        while stage := _waiting_for(state, with_model):
            doing = stage["doing"]
            if doing not in announced:
                announced.add(doing)
                bars.remove_task(task)
                task = bars.add_task(doing, total=None)
                if doing.startswith("Downloading") and not sys.stderr.isatty():
                    terminal.warn(f"{doing} (first run only)…")
            bars.update(task, completed=stage["done"], total=stage["total"] or None)
            time.sleep(0.05)
            state = api.post("open", {})
    return state


def resolve_ids(api: Api, given: list[str] | None) -> list[str]:
    """Whole ids, from any unique starts of them."""
    prefixes = [prefix for each in given or [] for prefix in each.split(",")]
    return [api.post("resolve", {"prefix": prefix})["id"] for prefix in prefixes]


def _waiting_for(state: Json, with_model: bool) -> Json | None:
    if not state["ready"]:
        return None if state["problem"] else state["stage"]
    if with_model and state["model"] in ("loading", "downloading"):
        return {
            "doing": f"{state['model'].capitalize()} the embedding model",
            "done": 0,
            "total": 0,
        }
    return None
