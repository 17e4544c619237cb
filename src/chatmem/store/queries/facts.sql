-- name: is_context
-- A fragment. Captured tool output needs no fact and no citation, and makes no chat due.
(m.role = 'tool' AND coalesce(c.source, 'plain') NOT IN ('record', 'plain'))

-- name: extraction_outline
SELECT m.key, m.id, p.position, {is_context}, count(f.key),
       coalesce(bool_or(f.importance <> 'trivial'), false)
FROM conversations c
JOIN placements p ON p.conversation_key = c.key
JOIN messages m ON m.key = p.message_key
LEFT JOIN facts f ON f.message_key = m.key AND f.conversation_key = c.key
WHERE c.key = %(key)s
GROUP BY c.key, m.key, p.position ORDER BY p.position, m.id;

-- name: add_facts
-- A fact whose message is forgotten, or is not in this conversation, is left out.
INSERT INTO facts (id, conversation_key, message_key, category, text, importance, created_at, ordinal)
SELECT given.id, p.conversation_key, m.key, category, text, importance, given.created_at, n
FROM unnest(%(id)b::uuid[], %(message_id)b::uuid[], %(category)b::text[], %(text)b::text[],
            %(importance)b::text[], %(created_at)b::timestamptz[])
     WITH ORDINALITY AS given (id, message_id, category, text, importance, created_at, n)
JOIN messages m ON m.id = given.message_id
JOIN placements p ON p.message_key = m.key AND p.conversation_key = %(key)s
ORDER BY n
ON CONFLICT (id) DO NOTHING;

-- name: facts_of
SELECT f.id, m.id, f.category, f.text, f.importance, f.created_at
FROM facts f JOIN messages m ON m.key = f.message_key
WHERE f.conversation_key = %(key)s ORDER BY f.created_at, f.ordinal, f.id;

-- name: current_round
-- One that was left for this long is over: the next starts from the chat as it is then.
SELECT horizon, finished, long_message, extracted_to, shown_to, missed,
       touched_at < now() - interval '30 minutes'
FROM note_rounds WHERE conversation_key = %(key)s;

-- name: save_round
INSERT INTO note_rounds
VALUES (%(key)s, %(horizon)s, %(finished)s, %(long_message)s, %(extracted_to)s, %(shown_to)s,
        %(missed)b::uuid[])
ON CONFLICT (conversation_key) DO UPDATE
SET horizon = excluded.horizon, finished = excluded.finished, missed = excluded.missed,
    long_message = excluded.long_message, extracted_to = excluded.extracted_to,
    shown_to = excluded.shown_to, touched_at = now();

-- name: fact_texts
SELECT key, text FROM facts;

-- name: rewrite_fact
UPDATE facts SET text = %(text)s, edition = edition + 1, changed = DEFAULT WHERE key = %(key)s;
