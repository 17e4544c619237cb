-- It grows with each forget of the id. Taken from the clock, it lets a later forget on one machine
-- outrank what another forgot and lifted. At 0 the row only tells the indexes of a removal.
ALTER TABLE tombstones ADD round bigint NOT NULL DEFAULT 1;
ALTER TABLE tombstones ALTER round SET DEFAULT greatest(extract(epoch FROM now()) * 1000, 1);

-- An edition counts the changes to a row, so that other machines can tell which is the later.
ALTER TABLE conversations ADD edition bigint NOT NULL DEFAULT 0;
ALTER TABLE notes ADD edition bigint NOT NULL DEFAULT 0;
-- `ordinal` orders the facts of one moment.
ALTER TABLE facts ADD edition bigint NOT NULL DEFAULT 0, ADD ordinal bigint NOT NULL DEFAULT 0;
UPDATE facts SET ordinal = key;

-- Conversations that no longer share a message.
DELETE FROM relatives r WHERE NOT EXISTS (
    SELECT FROM placements one JOIN placements other USING (message_key)
    WHERE one.conversation_key = r.conversation_key AND other.conversation_key = r.relative_key);

CREATE INDEX conversations_by_change ON conversations (changed);
CREATE INDEX facts_by_change ON facts (changed);
CREATE INDEX notes_by_change ON notes (changed);

-- It has a row while the database is connected to a vault. No sync table holds any text of a chat.
CREATE TABLE sync_state (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    vault text NOT NULL,
    writer text NOT NULL,
    -- The change up to which rows have been put in the queue.
    collected bigint NOT NULL DEFAULT 0,
    -- The name of the newest key file seen.
    key_file text,
    -- When the files that no manifest lists were last looked through. Null makes that due.
    swept_at timestamptz,
    -- Stored text was redacted, so every segment has to be replaced.
    rewrite_due boolean NOT NULL DEFAULT false,
    synced_at timestamptz,
    problems jsonb NOT NULL DEFAULT '[]'
);

-- Rows that the vault may lack.
CREATE TABLE sync_queue (
    kind text,
    id uuid,
    ticket bigint NOT NULL DEFAULT nextval('change_numbers'),
    PRIMARY KEY (kind, id)
);
CREATE INDEX sync_queue_in_order ON sync_queue ((kind <> 'tombstone'), ticket);

-- Segments that were written or applied here.
CREATE TABLE sync_segments (
    name text PRIMARY KEY,
    arrival bigint GENERATED ALWAYS AS IDENTITY,
    -- This writer's manifest lists it.
    is_own boolean NOT NULL,
    -- What still stands of it has to be sent anew, and the file removed.
    is_stale boolean NOT NULL,
    -- It had room to spare, and will be merged with others.
    is_small boolean NOT NULL,
    -- The rows that it holds, and the ids whose forget makes it stale.
    kinds text[] NOT NULL,
    ids uuid[] NOT NULL,
    forgettable uuid[] NOT NULL
);

-- Segments that have been replaced, and are never read again.
CREATE TABLE sync_retired (
    name text PRIMARY KEY,
    is_own_doing boolean NOT NULL,
    awaits_removal boolean NOT NULL,
    -- It was another writer's, whose manifest may yet arrive, and may never be renewed.
    stays_listed boolean NOT NULL
);

-- The manifests in the store, and the newest ever seen of each writer.
CREATE TABLE sync_manifests (
    name text PRIMARY KEY,
    is_own boolean NOT NULL,
    is_written boolean NOT NULL,
    segments text[] NOT NULL,
    retired text[] NOT NULL
);
