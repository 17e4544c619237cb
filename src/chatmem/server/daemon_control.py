"""What the commands ask of the daemon itself, as against the memory behind it."""

import os
from typing import Any

from chatmem import __version__
from chatmem.host import patience
from chatmem.host.opting_out import telemetry_by_environment
from chatmem.records.errors import Unavailable
from chatmem.server.backend import Backend
from chatmem.store import reading
from chatmem.wiring import Memory


def token(backend: Backend, renew: bool) -> dict[str, Any]:
    return {
        "token": backend.access.token(renew=renew),
        "url": backend.url,
        "socket": None if backend.private_port else backend.paths.socket,
    }


def ticket(backend: Backend) -> dict[str, Any]:
    if not backend.url:
        raise Unavailable(
            "the daemon could open no port. Check the loopback interface, and restart."
        )
    return {"url": backend.url, "link": f"{backend.url}/#ticket={backend.access.new_ticket()}"}


def silence(backend: Backend) -> None:
    # The daemon's own environment would outrank the choice that was just saved.
    if telemetry_by_environment():
        backend.telemetry.silence()


def stay(backend: Backend) -> dict[str, Any]:
    backend.stays = True
    return {"pid": os.getpid()}


def opening(backend: Backend, retry: bool) -> dict[str, Any]:
    """How far set-up has come. With `retry`, an attempt that failed is made again."""
    if retry:
        backend.open_in_background()
    backend.wait_briefly()
    memory = backend.opened
    stall = None if memory else backend.opening.stall()
    return {
        "ready": memory is not None,
        "problem": backend.problem or (str(stall) if stall else None),
        "stage": backend.opening.stage.as_json(),
        "model": memory.indexing.model_state if memory else None,
        "model_problem": memory.indexing.model_problem if memory else None,
    }


def status(backend: Backend) -> dict[str, Any]:
    # A memory that is opening is worth a short wait, unless a download comes first.
    if backend.busy and not backend.opened and not backend.opening.stage.is_download:
        backend.open_in_background().join(patience.one_wait() / 3)
    try:
        counts: dict[str, Any] = _counts(backend.opened) if backend.opened else {}
    except Unavailable as error:
        counts = {"ready": False, "problem": str(error)}
    return {
        "version": __version__,
        "pid": os.getpid(),
        "url": backend.url,
        "telemetry_url": backend.telemetry.destination,
        **opening(backend, retry=False),
        **counts,
    }


def _counts(memory: Memory) -> dict[str, Any]:
    counts = memory.history.counts()
    seconds = memory.indexing.seconds_to_embed(counts["pending_embeddings"])
    return {**counts, "embedding_seconds": seconds}


def health(backend: Backend) -> dict[str, Any]:
    memory = backend.memory()
    return {
        "postgres": memory.database.read(reading.server_version),
        "is_shared": memory.database.is_shared,
        **memory.history.counts(),
        **memory.indexing.health(),
        **memory.backups.health(),
        **opening(backend, retry=False),
    }
