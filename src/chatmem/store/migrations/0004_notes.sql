CREATE TABLE facts (
    key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id uuid NOT NULL UNIQUE,
    conversation_key bigint NOT NULL REFERENCES conversations ON DELETE CASCADE,
    message_key bigint NOT NULL REFERENCES messages ON DELETE CASCADE,
    category text NOT NULL,
    text text NOT NULL,
    importance text NOT NULL,
    created_at timestamptz NOT NULL,
    changed bigint NOT NULL DEFAULT nextval('change_numbers')
);
CREATE INDEX facts_by_conversation ON facts (conversation_key);
CREATE INDEX facts_by_message ON facts (message_key);

-- The making of one version of a conversation's notes. It covers the messages up to `horizon`,
-- so that a chat that goes on meanwhile can still be caught up with.
CREATE TABLE note_rounds (
    conversation_key bigint PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
    horizon bigint NOT NULL,
    -- The client has been told that extraction is complete.
    finished boolean NOT NULL,
    -- A message longer than a reply: how much of it has facts, and how much was last shown.
    long_message uuid,
    extracted_to integer NOT NULL,
    shown_to integer NOT NULL,
    -- What the last refused Summary left out.
    missed uuid[] NOT NULL,
    touched_at timestamptz NOT NULL DEFAULT now()
);

-- records/notes.py explains the columns.
CREATE TABLE notes (
    conversation_key bigint NOT NULL REFERENCES conversations ON DELETE CASCADE,
    target text NOT NULL CHECK (target IN ('notion', 'markdown')),
    location text,
    version integer NOT NULL,
    written_at timestamptz,
    session_type text,
    coverage double precision,
    through bigint,
    summary jsonb,
    digest text,
    ledger jsonb NOT NULL,
    changed bigint NOT NULL DEFAULT nextval('change_numbers'),
    PRIMARY KEY (conversation_key, target)
);

-- Notes that have yet to reach Notion. A newer request replaces an older one.
CREATE TABLE outbox (
    conversation_key bigint PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
    ticket uuid NOT NULL DEFAULT gen_random_uuid(),
    summary jsonb NOT NULL,
    digest text NOT NULL,
    coverage double precision NOT NULL,
    through bigint NOT NULL,
    requested_at timestamptz NOT NULL DEFAULT now(),
    -- Failures in a row, and the last of them.
    attempts integer NOT NULL DEFAULT 0,
    problem text,
    -- Null once only the user can help.
    next_try_at timestamptz DEFAULT now()
);

-- The planner's statistics keep sample values, which would outlive a forget.
ALTER TABLE facts ALTER text SET STATISTICS 0;
ALTER TABLE notes ALTER summary SET STATISTICS 0, ALTER location SET STATISTICS 0,
    ALTER ledger SET STATISTICS 0;
ALTER TABLE outbox ALTER summary SET STATISTICS 0, ALTER problem SET STATISTICS 0;
