-- name: recorded_twice
-- Of these hits, the recorded ones whose text a captured conversation among them has too.
-- MATERIALIZED and OFFSET 0 stop the planner comparing every text first in a large history.
WITH recorded AS MATERIALIZED (
    SELECT m.id, m.role, m.content FROM messages m JOIN conversations own ON own.key = m.home_key
    WHERE m.key = ANY(%(keys)s::bigint[]) AND own.source = 'record'
)
SELECT m.id FROM recorded m WHERE EXISTS (
    SELECT FROM conversations other JOIN messages same ON same.home_key = other.key
    WHERE other.key = ANY(%(conversations)s::bigint[]) AND other.source IS DISTINCT FROM 'record'
    AND same.role = m.role AND abs(octet_length(same.content) - octet_length(m.content)) < 200
    AND regexp_replace(same.content, '\s+', '', 'g') = regexp_replace(m.content, '\s+', '', 'g')
    OFFSET 0);

-- name: window_texts
SELECT wanted.n - 1, substr(m.content, wanted.start + 1, wanted.length), m.id, m.role, m.created_at,
       c.id, c.client_id, c.title, c.preview, c.project, c.parent_id, c.source, c.source_id
FROM unnest(%(keys)s::bigint[], %(starts)s::int[], %(lengths)s::int[], %(conversations)s::bigint[])
     WITH ORDINALITY AS wanted (key, start, length, conversation_key, n)
-- OFFSET 0 fixes the order of the joins, which makes planning quicker.
CROSS JOIN LATERAL (SELECT * FROM messages WHERE key = wanted.key OFFSET 0) m
CROSS JOIN LATERAL (SELECT * FROM conversations WHERE key = wanted.conversation_key OFFSET 0) c
ORDER BY wanted.n;
