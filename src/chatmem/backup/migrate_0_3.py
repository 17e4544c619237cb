"""Bringing over what chatmem 0.3 stored."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any
from uuid import UUID

from chatmem.backup import carrying_over, database_0_3
from chatmem.backup.records import Moved
from chatmem.backup.restoring import Store, store_all
from chatmem.host import version_0_3 as files
from chatmem.host.copy_of_0_3 import running_copy
from chatmem.host.paths import Paths
from chatmem.notes.progress import Progress
from chatmem.notes.summary_rules import read_summary
from chatmem.records.errors import ChatmemError
from chatmem.records.notes import Note
from chatmem.records.text import storable
from chatmem.records.times import parse_time
from chatmem.store import notes
from chatmem.store.database import Database
from chatmem.store.sql import Connection


def move(database: Database, paths: Paths, store: Store) -> Moved:
    with running_copy(paths) as address, database_0_3.opened(address) as old:
        moved = Moved(**store_all(database_0_3.chats(old), store).model_dump())
    pending = []
    for file in Path(paths.data, "notion-pending").glob("*.json"):
        try:
            saved = json.loads(file.read_bytes())
            pending.append((parse_time(saved["saved_at"]), file, saved))
        except (OSError, ValueError, LookupError, TypeError):
            moved.unreadable.append(str(file))
    # 0.3 queued a file for each failed try. The newest of a conversation stands.
    for saved_at, file, saved in sorted(pending, reverse=True):
        try:
            moved.pending_writes += database.write(_enqueue, saved, saved_at)
        except (ChatmemError, ValueError, LookupError, TypeError):
            moved.unreadable.append(str(file))
    files.note_moved(paths)
    return moved


def _enqueue(connection: Connection, saved: dict[str, Any], time: datetime) -> bool:
    conversation = UUID(saved["in"]["Meta"]["ConversationID"])
    summary, _ = read_summary(saved["in"]["Summary"], storable)
    progress = Progress.load(connection, conversation)
    note = Note(
        "notion",
        coverage=progress.coverage_of(summary).ratio,
        through=progress.entries[-1].position,
        summary=summary.model_dump(),
        digest="from 0.3",
    )
    page = saved.get("existing_page_id") or saved["in"].get("ExistingPageID")
    if page and "notion" not in notes.of_conversation(connection, progress.key):
        inherited = Note("notion", ledger={"page_id": page, "inherited": True})
        notes.save(connection, progress.key, inherited)
    return carrying_over.enqueue_unless_outdated(connection, conversation, note, time)
