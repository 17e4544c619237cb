-- name: borrowed_messages
-- Messages that these conversations hold, but whose home is not among them, each with a holder.
WITH chosen AS MATERIALIZED (SELECT unnest(%(keys)s::bigint[]) AS key)
SELECT p.message_key, min(p.conversation_key)
FROM placements p JOIN messages m ON m.key = p.message_key
WHERE p.conversation_key = ANY(ARRAY(
    SELECT DISTINCT conversation_key FROM relatives WHERE conversation_key IN (TABLE chosen)))
AND m.home_key NOT IN (TABLE chosen)
GROUP BY p.message_key;
