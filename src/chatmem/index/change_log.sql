-- name: before_search
-- One round trip and, having no parameters, no planning. It has a row for each chat that has moved
-- in the last ten minutes, with its last user message; or one row, with none.
SELECT ({latest_change}),
       (SELECT count(*) FROM (
            SELECT FROM embedding_queue ORDER BY from_user, created_at LIMIT 1000) AS waiting),
       turn.*
FROM (SELECT) AS always LEFT JOIN (
    SELECT m.key, c.source IS NOT DISTINCT FROM 'record', substr(m.content, 1, 2000)
    FROM conversations c, LATERAL (
        SELECT m.* FROM placements p JOIN messages m ON m.key = p.message_key
        WHERE p.conversation_key = c.key AND m.role = 'user'
        ORDER BY p.position DESC LIMIT 1) m
    WHERE c.updated_at > now() - interval '10 minutes'
    AND m.created_at > now() - interval '10 minutes'
    ORDER BY c.updated_at DESC LIMIT 50) AS turn ON true;

-- name: changes_after
(SELECT changed, 'message', key, octet_length(content) FROM messages
 WHERE changed > %(after)s ORDER BY changed LIMIT %(limit)s)
UNION ALL
(SELECT changed, 'vectors', message_key, 0 FROM embeddings
 WHERE changed > %(after)s AND start = 0 ORDER BY changed LIMIT %(limit)s)
UNION ALL
(SELECT changed, 'removal', message_key, 0 FROM tombstones
 WHERE changed > %(after)s ORDER BY changed LIMIT %(limit)s)
UNION ALL
(SELECT changed, 'conversation', key, 0 FROM conversations
 WHERE changed > %(after)s ORDER BY changed LIMIT %(limit)s)
UNION ALL
(SELECT changed, 'notes', conversation_key, octet_length(text) FROM facts
 WHERE changed > %(after)s ORDER BY changed LIMIT %(limit)s)
UNION ALL
(SELECT changed, 'notes', conversation_key, pg_column_size(notes) FROM notes
 WHERE changed > %(after)s ORDER BY changed LIMIT %(limit)s)
UNION ALL
(SELECT vectors_since, 'model', NULL, 0 FROM database_info WHERE vectors_since > %(after)s)
ORDER BY 1 LIMIT %(limit)s;

-- name: messages_to_index
SELECT key, home_key,
       coalesce((SELECT position FROM placements
                 WHERE message_key = key AND conversation_key = home_key), 0),
       role, content, created_at,
       EXISTS (SELECT FROM embeddings WHERE message_key = key)
FROM messages WHERE key = ANY(%(keys)b) ORDER BY key;

-- name: vectors_to_index
SELECT message_key, start, halfvec_send(embedding) FROM embeddings
WHERE message_key = ANY(%(keys)b) ORDER BY message_key, start;

-- name: vector_space
SELECT vectors_since, dimensions FROM database_info;

-- name: conversations_to_index
-- A title is indexed with the first message that the conversation did not copy from another.
SELECT c.key, c.parent_id, c.is_stub, c.title, first.key, first.created_at
FROM conversations c LEFT JOIN LATERAL (
    SELECT m.key, m.created_at FROM placements p JOIN messages m ON m.key = p.message_key
    WHERE c.title IS NOT NULL AND p.conversation_key = c.key AND m.home_key = c.key
    ORDER BY p.position LIMIT 1) first ON true
WHERE c.key = ANY(%(keys)b::bigint[]);
