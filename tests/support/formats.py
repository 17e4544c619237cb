"""Putting a database back to an older format, so that a test can migrate it."""

TO_FORMAT_3 = """
ALTER TABLE embeddings DROP digest;
ALTER TABLE messages DROP work;
DROP TABLE actions, facts, note_rounds, notes, outbox;
DROP TABLE sync_state, sync_queue, sync_segments, sync_retired, sync_manifests;
DROP INDEX conversations_by_change;
ALTER TABLE conversations DROP edition, DROP parent_id, DROP preview, DROP is_stub,
    DROP message_count;
ALTER TABLE file_cursors DROP unknown;
ALTER TABLE tombstones DROP round;
DELETE FROM migrations WHERE number > 3
"""
