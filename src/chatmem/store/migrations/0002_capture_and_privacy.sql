ALTER TABLE database_info ADD redaction boolean NOT NULL DEFAULT true;

CREATE TABLE exclusions (
    kind text CHECK (kind IN ('project', 'source')),
    name text,
    project_key text,
    PRIMARY KEY (kind, name)
);

-- A forgotten title has a tombstone too. One that `import --unforget` lifted stays as a row,
-- because an index may not have seen the removal yet.
ALTER TABLE tombstones
    DROP CONSTRAINT tombstones_kind_check,
    ADD CHECK (kind IN ('conversation', 'message', 'title')),
    ADD lifted boolean NOT NULL DEFAULT false;

-- The files that a conversation was read from: the copies that forgetting cannot reach.
CREATE TABLE origins (
    conversation_key bigint NOT NULL REFERENCES conversations ON DELETE CASCADE,
    path text NOT NULL
);
CREATE UNIQUE INDEX origins_once ON origins (conversation_key, md5(path));

-- How far each machine has read each file. A path can name a project, so it is hashed.
CREATE TABLE file_cursors (
    machine uuid,
    path_hash text,
    source text NOT NULL,
    stamp text NOT NULL,
    -- json, not jsonb: a reader's notes may hold escapes that jsonb refuses.
    progress json NOT NULL,
    skipped integer NOT NULL,
    last_problem text,
    captured_at timestamptz,
    PRIMARY KEY (machine, path_hash)
);

-- The planner's statistics keep sample values, which would outlive a forget.
ALTER TABLE messages ALTER content SET STATISTICS 0;
ALTER TABLE embeddings ALTER embedding SET STATISTICS 0;
ALTER TABLE origins ALTER path SET STATISTICS 0;
ALTER TABLE file_cursors ALTER last_problem SET STATISTICS 0;
ALTER TABLE conversations
    ALTER title SET STATISTICS 0, ALTER project SET STATISTICS 0,
    ALTER project_key SET STATISTICS 0, ALTER branch SET STATISTICS 0,
    ALTER source_id SET STATISTICS 0;
