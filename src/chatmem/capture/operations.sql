-- name: file_stamps
SELECT path_hash, stamp FROM file_cursors WHERE machine = %(machine)s;

-- name: file_cursors
SELECT path_hash, source, stamp, progress, skipped, last_problem, captured_at, unknown
FROM file_cursors WHERE machine = %(machine)s AND path_hash = ANY(%(path_hashes)b::text[]);

-- name: save_file_cursor
INSERT INTO file_cursors
VALUES (%(machine)s, %(path_hash)s, %(source)s, %(stamp)s, %(progress)s, %(skipped)s,
        %(last_problem)s, %(captured_at)s, %(unknown)s)
ON CONFLICT (machine, path_hash) DO UPDATE
SET source = excluded.source, stamp = excluded.stamp, progress = excluded.progress,
    skipped = excluded.skipped, last_problem = excluded.last_problem,
    captured_at = excluded.captured_at, unknown = excluded.unknown;

-- name: clear_file_cursors
DELETE FROM file_cursors WHERE machine = %(machine)s;

-- name: source_totals
WITH stored AS (
    SELECT source, count(*) AS conversations, sum(own.count)::bigint AS messages
    FROM conversations c, LATERAL (SELECT count(*) FROM messages WHERE home_key = c.key) own
    WHERE source IS NOT NULL GROUP BY source
), captured AS (
    SELECT source, max(captured_at) AS last_capture, sum(skipped) AS skipped
    FROM file_cursors WHERE machine = %(machine)s GROUP BY source
), moved AS (
    SELECT source, jsonb_object_agg(kind, count) AS unknown FROM (
        SELECT source, kind, sum(count::bigint) AS count
        FROM file_cursors, jsonb_each_text(unknown) AS counts (kind, count)
        WHERE machine = %(machine)s GROUP BY source, kind) AS _
    GROUP BY source
)
SELECT source AS name, coalesce(conversations, 0) AS conversations,
       coalesce(messages, 0) AS messages, last_capture, coalesce(skipped, 0) AS skipped,
       coalesce(unknown, '{}') AS unknown
FROM stored FULL JOIN captured USING (source)
LEFT JOIN moved USING (source);

-- name: file_problems
SELECT path_hash, source, last_problem FROM file_cursors
WHERE machine = %(machine)s AND last_problem IS NOT NULL
ORDER BY captured_at DESC NULLS LAST, path_hash;
