-- name: next_to_embed
SELECT m.key, m.changed, substr(m.content, 1, %(characters)s)
FROM (SELECT * FROM embedding_queue ORDER BY from_user DESC, created_at DESC LIMIT %(limit)s) q
JOIN messages m ON m.key = q.message_key
ORDER BY q.from_user DESC, q.created_at DESC;

-- name: finish_embedding
-- A message that changed meanwhile stays queued.
DELETE FROM embedding_queue q
USING unnest(%(keys)b::bigint[], %(changes)b::bigint[]) AS done (key, changed), messages m
WHERE q.message_key = done.key AND m.key = done.key AND m.changed = done.changed
RETURNING done.key;

-- name: copy_embeddings
COPY embeddings (message_key, start, embedding, digest) FROM STDIN (FORMAT BINARY);

-- name: vectors_of_digests
SELECT wanted, halfvec_send(found.embedding)
FROM unnest(%(digests)b::bytea[]) AS wanted,
     LATERAL (SELECT embedding FROM embeddings WHERE digest = wanted LIMIT 1) found;

-- name: sample_of_queue
-- octet_length reads no text.
SELECT least(octet_length(m.content), %(characters)s)
FROM embedding_queue q TABLESAMPLE BERNOULLI (%(percent)s::real)
JOIN messages m ON m.key = q.message_key;

-- name: adopt_model
UPDATE database_info
SET model = %(model)s, dimensions = %(dimensions)s, vectors_since = nextval('change_numbers')
WHERE model <> %(model)s OR %(afresh)s RETURNING true;

-- name: drop_embeddings
DELETE FROM embeddings;

-- name: queue_unembedded
INSERT INTO embedding_queue (message_key, from_user, created_at)
SELECT key, role = 'user', created_at FROM messages
WHERE role <> 'tool' AND NOT EXISTS (SELECT FROM embeddings WHERE message_key = key)
ON CONFLICT DO NOTHING;
