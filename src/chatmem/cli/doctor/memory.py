"""Checks that ask the daemon."""

from collections.abc import Iterator
from pathlib import Path

from chatmem.cli import terminal
from chatmem.cli.doctor.check import Check, failed
from chatmem.cli.opening import is_set_up, open_memory
from chatmem.host.paths import Paths
from chatmem.records.errors import RESTORE
from chatmem.records.text import counted
from chatmem.rpc.api import Api, Json

_RESTORE_ONE = "`chatmem restore` the newest file in backups/ of the data directory."


def daemon_and_data(paths: Paths, deep: bool) -> Iterator[Check]:
    if not is_set_up(paths):
        if any(Path(paths.backups).glob("*.zip")):
            yield Check("database", "it is gone, but there are backups", "failed", _RESTORE_ONE)
        else:
            yield Check("database", "not made yet", "warning", "Run `chatmem init`.")
        return
    api = open_memory()
    health = api.post("health", {})
    held = [counted(health[f"{noun}s"], noun) for noun in ("conversation", "message")]
    kind = "shared" if health["is_shared"] else "embedded"
    yield Check("database", f"{kind} Postgres {health['postgres']}: {', '.join(held)}")
    yield _model(health)
    yield _index(health)
    yield from _backups(health)
    yield from _sources(api.post("sources", {}))
    yield from _outbox(api)
    if deep:
        yield from _deep(api.post("verify", {}))


def _model(health: Json) -> Check:
    if problem := health.get("model_problem"):
        cure = "Check the network and embedding_model, then run `chatmem reindex`."
        return Check("model", problem, "failed", cure)
    return Check("model", health["model"])


def _index(health: Json) -> Check:
    if problem := health.get("index_problem"):
        return Check("index", problem, "failed", "Check the disk, then run `chatmem reindex`.")
    words = "up to date" if health["index_is_current"] else "catching up"
    if health["model"] == "off":
        return Check("index", words)
    return Check("index", f"{words}; {counted(health['pending_embeddings'], 'message')} to embed")


def _backups(health: Json) -> Iterator[Check]:
    if problem := health.get("backup_problem"):
        yield failed("backups", problem)
    if ahead := health.get("backups_ahead"):
        cure = "Check this machine's clock. Weekly backups go on regardless."
        yield Check("backups", f"dated in the future: {', '.join(ahead)}", "warning", cure)
    if others := health["other_backups"]:
        detail = f"{counted(len(others), 'file')} in backups/ damaged, or of an earlier database"
        cure = f"If chats are missing: {_RESTORE_ONE} Otherwise delete {', '.join(others)}."
        yield Check("backups", detail, "warning", cure)
    if problem or ahead or others:
        return
    if time := health.get("last_backup"):
        yield Check("backups", f"the last automatic one is from {terminal.local_time(time)}")
    else:
        yield Check("backups", "no automatic one yet; the first is taken after a day")


def _sources(report: Json) -> Iterator[Check]:
    if problem := report.get("problem"):
        yield failed("sources", problem)
    enabled = [each for each in report["sources"] if each["enabled"]]
    if not (enabled or problem):
        yield Check("sources", "nothing is captured", "warning", "Run `chatmem init --yes`.")
    if troubled := [each["name"] for each in enabled if each["problems"]]:
        cure = "`chatmem sources` names the files or folders, and the cause."
        yield Check("sources", f"not all of {', '.join(troubled)} was read", "warning", cure)
    if moved := [each["name"] for each in enabled if each["unknown"]]:
        cure = "Their text was kept. `chatmem sources` names the kinds; try a newer chatmem."
        yield Check("sources", f"unknown kinds of record in {', '.join(moved)}", "warning", cure)
    if enabled and not (problem or troubled or moved):
        yield Check("sources", ", ".join(each["name"] for each in enabled))


def _outbox(api: Api) -> Iterator[Check]:
    pending = api.post("outbox", {})["pending"]
    detail = counted(len(pending), "pending Notion write")
    if stopped := [each["problem"] for each in pending if each["stopped"]]:
        yield Check("outbox", f"{detail}, {len(stopped)} stopped", "failed", stopped[0])
    elif pending:
        yield Check("outbox", detail)


def _deep(found: Json) -> Iterator[Check]:
    if damaged := found["damaged_backups"]:
        cure = "Delete them, and take another with `chatmem backup`."
        yield Check("copies", f"damaged backups: {', '.join(damaged)}", "failed", cure)
    if found["data_problems"]:
        yield Check("stored", "; ".join(found["data_problems"]), "failed", RESTORE)
        return
    yield Check("stored", f"read {counted(found['messages'], 'message')}; all is whole")
    if problems := found["index_problems"]:
        yield Check("indexes", "; ".join(problems), "failed", "Run `chatmem reindex`.")
    else:
        yield Check("indexes", "they agree with what is stored")
