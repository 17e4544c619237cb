-- name: table_columns
-- Of the schema that holds `migrations`: the usual one, or a dump's temporary one.
SELECT c.relname::text, array_agg(a.attname::text ORDER BY a.attnum)
FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
WHERE c.relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = 'migrations'::regclass)
AND c.relname = ANY(%(tables)s) GROUP BY c.relname;

-- name: use_temporary_schema
SELECT set_config('search_path', 'pg_temp, ' || current_setting('search_path'), false);

-- name: clear_database_info
DELETE FROM database_info;

-- name: database_age
SELECT extract(epoch FROM now() - min(applied_at))::float, EXISTS (SELECT FROM messages)
FROM migrations;

-- name: holds_history
SELECT EXISTS (SELECT FROM messages) OR EXISTS (SELECT FROM tombstones);

-- name: standing_tombstones
SELECT id, kind FROM tombstones WHERE NOT lifted;

-- name: tombstones_among
SELECT id FROM tombstones WHERE id = ANY(%(ids)b);

-- name: all_origins
SELECT c.id, path FROM origins JOIN conversations c ON c.key = conversation_key;

-- name: all_exclusions
SELECT kind, name, project_key FROM exclusions;

-- name: whole_outbox
SELECT c.id, summary, digest, coverage, through, requested_at
FROM outbox JOIN conversations c ON c.key = conversation_key;

-- name: server_facts
SELECT current_setting('server_version_num')::int / 10000, current_setting('server_encoding'),
       coalesce((SELECT extversion FROM pg_extension WHERE extname = 'vector'),
                (SELECT default_version FROM pg_available_extensions WHERE name = 'vector'));
