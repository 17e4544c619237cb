-- name: take_write_turn
SELECT pg_advisory_xact_lock(7163371);

-- name: create_migration_table
CREATE TABLE IF NOT EXISTS migrations (
    number integer PRIMARY KEY,
    applied_at timestamptz NOT NULL DEFAULT now()
);

-- name: last_migration
SELECT coalesce(max(number), 0) FROM migrations;

-- name: record_migration
INSERT INTO migrations (number) VALUES (%(number)s);

-- name: use_one_snapshot
SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;

-- name: try_duty
SELECT pg_try_advisory_lock(7163372, hashtext(%(duty)s));
