-- name: top_ancestor
-- Nothing, if a parent on the way up is not stored.
WITH RECURSIVE line AS (
    SELECT parent_id, source, source_id, project FROM conversations WHERE key = %(key)s
    UNION
    SELECT c.parent_id, c.source, c.source_id, c.project
    FROM line JOIN conversations c ON c.id = line.parent_id
)
SELECT source, source_id, project FROM line WHERE parent_id IS NULL;

-- name: conversation_matches
-- A fragment: other queries include it by name, in braces.
(%(client_id)s::text IS NULL OR c.client_id = %(client_id)s)
AND (%(model)s::text IS NULL OR c.model = %(model)s)
AND (%(conversation_ids)s::uuid[] IS NULL OR c.id = ANY(%(conversation_ids)s))
AND (%(project)s::text IS NULL OR c.project_key = %(project_key)s OR
    -- A quick test, which spares most rows the exact one.
    strpos(concat(c.project, c.project_key), split_part(%(project)s, '/', -1)) > 0 AND EXISTS (
    SELECT FROM (VALUES (translate(c.project, '\', '/')), (c.project_key)) AS names (name)
    WHERE starts_with(name || '/', %(project)s || '/')
       OR right(rtrim(name, '/'), length(%(project)s) + 1) = '/' || %(project)s))
-- These two are the keys that work_filters.py has found.
AND (%(file)s::bigint[] IS NULL OR c.key = ANY(%(file)s::bigint[]))
AND (%(commit)s::bigint[] IS NULL OR c.key = ANY(%(commit)s::bigint[]))
AND (%(since)s::timestamptz IS NULL OR c.updated_at >= %(since)s)
AND (%(until)s::timestamptz IS NULL OR c.started_at <= %(until)s)

-- name: conversation_info
c.id, c.client_id, c.model, c.provider, c.title, c.project, c.branch, c.started_at, c.updated_at,
c.message_count, c.parent_id, CASE WHEN c.title IS NULL THEN c.preview END AS preview

-- name: one_conversation
SELECT c.key, {conversation_info} FROM conversations c WHERE c.id = %(id)s;

-- name: unknown_conversations
SELECT wanted FROM unnest(%(ids)b::uuid[]) AS wanted
WHERE NOT EXISTS (SELECT FROM conversations WHERE id = wanted);

-- name: matching_conversations
SELECT c.key FROM conversations c WHERE {conversation_matches};

-- name: message_texts
SELECT m.id, m.role, substr(m.content, wanted.start + 1, wanted.length) AS content,
       m.token_count, m.created_at
FROM unnest(%(keys)b::bigint[], %(starts)b::int[], %(lengths)b::int[])
     WITH ORDINALITY AS wanted (key, start, length, n)
JOIN messages m USING (key) ORDER BY wanted.n;

-- name: counts
SELECT (SELECT count(*) FROM conversations) AS conversations,
       (SELECT count(*) FROM messages) AS messages,
       (SELECT count(*) FROM embedding_queue) AS pending_embeddings;

-- name: conversations_to_export
SELECT c.key, shares,
       EXISTS (SELECT FROM facts WHERE conversation_key = c.key)
       OR EXISTS (SELECT FROM notes WHERE conversation_key = c.key),
       c.id, c.client_id, c.model, c.provider, c.title, c.project, c.project_key,
       c.branch, c.source, c.source_id, c.started_at, c.revision, c.parent_id
FROM conversations c,
     LATERAL (SELECT EXISTS (SELECT FROM relatives WHERE conversation_key = c.key) AS shares) AS _
WHERE {conversation_matches}
ORDER BY c.started_at, ARRAY(
    SELECT m.created_at FROM placements p JOIN messages m ON m.key = p.message_key
    WHERE shares AND p.conversation_key = c.key ORDER BY p.position, m.id), c.id;

-- name: messages_to_export
SELECT m.id, m.role, m.content, m.created_at, p.position, m.model, m.token_count,
       m.reader_version, m.revision, m.raw_length, m.work
FROM placements p JOIN messages m ON m.key = p.message_key
WHERE p.conversation_key = %(key)s ORDER BY p.position, m.id;
