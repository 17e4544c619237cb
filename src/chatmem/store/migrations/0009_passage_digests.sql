-- A hash of the passage's text, by which an equal passage finds its vector. It goes with its row.
-- Earlier vectors have none, and are not reused.
ALTER TABLE embeddings ADD digest bytea;
CREATE INDEX embeddings_by_digest ON embeddings (digest) WHERE digest IS NOT NULL;
-- The planner's statistics keep sample values, which would outlive a forget.
ALTER TABLE embeddings ALTER digest SET STATISTICS 0;
