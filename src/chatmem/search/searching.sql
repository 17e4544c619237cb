-- name: borrowed_messages
-- Messages that these conversations hold, but whose home is not among them, each with a holder.
SELECT p.message_key, min(p.conversation_key)
FROM placements p JOIN messages m ON m.key = p.message_key
WHERE p.conversation_key IN (
    SELECT conversation_key FROM relatives WHERE conversation_key = ANY(%(keys)b))
AND m.home_key <> ALL(%(keys)b)
GROUP BY p.message_key;
