"""A copy of the privacy settings outside the database.

If the database is lost, capture starts on the new one before any backup can be restored.
"""

import json
from contextlib import suppress
from pathlib import Path

from chatmem.host.files import write_file
from chatmem.host.paths import Paths
from chatmem.privacy.policy import Policy
from chatmem.store import changes, policy
from chatmem.store.sql import Connection


def save(connection: Connection, paths: Paths) -> None:
    copy = {"epoch": changes.epoch(connection), "policy": vars(policy.load_policy(connection))}
    write_file(Path(paths.privacy), json.dumps(copy).encode())


def seed_new_database(connection: Connection, paths: Paths) -> None:
    with suppress(OSError, ValueError, LookupError, TypeError):
        copy = json.loads(Path(paths.privacy).read_bytes())
        if copy["epoch"] == changes.epoch(connection):
            return
        # Not above, since the daemon runs this before its first answer.
        from chatmem.backup import carrying_over

        if not carrying_over.holds_history(connection):
            carrying_over.take_privacy(connection, Policy(**copy["policy"]), wholly=True)
