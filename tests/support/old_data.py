"""A data directory as chatmem 0.3 leaves it, built with real Postgres."""

import json
import signal
from contextlib import contextmanager
from uuid import UUID

import psycopg

from tests.support.servers import plain_postgres

CHAT, OTHER, PAGE = (str(UUID(int=n)) for n in (1, 2, 3))
# In the order they were said, which is not that of their ids. The last two tie in time.
MESSAGES = [str(UUID(int=n)) for n in (13, 12, 11)]
TEXTS = ["¿Qué es un lease? 连接 🙂", "A lock that expires.", "Thanks."]

_OLDEST = """
CREATE EXTENSION vector;
CREATE TABLE conversations (id uuid PRIMARY KEY, client_id text NOT NULL, model text NOT NULL,
    provider text NOT NULL, title text, started_at timestamptz NOT NULL, ended_at timestamptz,
    metadata jsonb NOT NULL DEFAULT '{}', seq bigserial, updated_at timestamptz NOT NULL);
CREATE TABLE messages (id uuid PRIMARY KEY,
    conversation_id uuid NOT NULL REFERENCES conversations ON DELETE CASCADE, role text NOT NULL,
    content text NOT NULL, tool_calls jsonb, token_count int NOT NULL,
    created_at timestamptz NOT NULL, seq bigserial);
CREATE TABLE chunks (id uuid PRIMARY KEY, message_id uuid NOT NULL REFERENCES messages,
    content text NOT NULL, embedding vector(384));
"""
_NEWEST = """
ALTER TABLE conversations ADD notion_page_id text, ADD notion_page_url text,
    ADD notion_synthesized_at timestamptz, ADD notion_session_type text,
    ADD notion_summary_hash text, ADD messages_since_last_synth int NOT NULL DEFAULT 0,
    ADD last_message_at timestamptz, ADD notion_coverage_ratio numeric,
    ADD notion_covered_msg_ids uuid[], ADD notion_missed_msg_ids uuid[];
CREATE TABLE synth_facts (id uuid PRIMARY KEY,
    conversation_id uuid NOT NULL REFERENCES conversations,
    message_id uuid NOT NULL REFERENCES messages, category text NOT NULL, text text NOT NULL,
    importance text NOT NULL, created_at timestamptz NOT NULL);
INSERT INTO synth_facts SELECT gen_random_uuid(), conversation_id, id, 'concept', content, 'normal',
    created_at FROM messages WHERE conversation_id = '{chat}';
UPDATE conversations SET notion_page_id = '{page}', notion_page_url = '',
    notion_session_type = 'study', notion_synthesized_at = '2026-01-03Z',
    messages_since_last_synth = 1, notion_coverage_ratio = 0.96
WHERE id = '{chat}';
"""


@contextmanager
def running_0_3(data, encoding, *, page=None, stop_with=signal.SIGINT):
    """Without `page`, its tables are those from before notes."""
    pgdata = data / "pgdata"
    with plain_postgres(pgdata, encoding=encoding, stop_with=stop_with) as url:
        with psycopg.connect(url, client_encoding="UTF8", autocommit=True) as old:
            chunks = _fill(old, page)
        yield
    (pgdata / "pg_hba.conf").write_text("host all all 127.0.0.1/32 password\n")
    # Reading this table would now fail.
    (pgdata / chunks).write_bytes(b"\xff" * 8192)


def _fill(old, page):
    old.execute(_OLDEST)
    for conversation in (CHAT, OTHER):
        old.execute(
            "INSERT INTO conversations"
            " (id, client_id, model, provider, title, started_at, updated_at)"
            " VALUES (%s, 'zed', 'm-1', 'acme', 'Léase', '2026-01-01Z', '2026-01-02Z')",
            [conversation],
        )
    said = zip(MESSAGES, ("human", "assistant", "user"), TEXTS, (1, 2, 2), strict=True)
    for message, role, text, hour in said:
        old.execute(
            "INSERT INTO messages VALUES (%s, %s, %s, %s, NULL, 7, %s)",
            [message, CHAT, role, text, f"2026-01-02T0{hour}:00:00.123456Z"],
        )
    old.execute(
        "INSERT INTO messages SELECT gen_random_uuid(), %s, 'user', 'turn ' || n, NULL, 0, "
        "'2026-01-05Z' FROM generate_series(0, 1199) n",
        [OTHER],
    )
    if page:
        old.execute(_NEWEST.format(chat=CHAT, page=page))
    old.execute("CHECKPOINT")
    return old.execute("SELECT pg_relation_filepath('chunks')").fetchone()[0]


def queue_write(data, stamp, summary):
    asked = {"Summary": summary, "Meta": {"ConversationID": CHAT}, "ExistingPageID": ""}
    (data / "notion-pending").mkdir(exist_ok=True)
    saved = {"saved_at": f"2026-01-04T00:00:0{stamp}.123456789Z", "hash": "x", "in": asked}
    (data / f"notion-pending/{stamp}.json").write_text(json.dumps(saved))
