CREATE TABLE pings (
    id INTEGER PRIMARY KEY,
    received_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ', 'now')),
    install_id TEXT NOT NULL,
    version TEXT,
    window_start TEXT,
    window_end TEXT,
    captures INTEGER NOT NULL,
    searches INTEGER NOT NULL,
    gets INTEGER NOT NULL,
    errors INTEGER NOT NULL,
    models TEXT NOT NULL,
    clients TEXT NOT NULL,
    crashes TEXT NOT NULL,
    latency_capture_p50 REAL,
    latency_capture_p95 REAL,
    latency_capture_p99 REAL,
    latency_capture_count INTEGER,
    latency_search_p50 REAL,
    latency_search_p95 REAL,
    latency_search_p99 REAL,
    latency_search_count INTEGER,
    latency_get_p50 REAL,
    latency_get_p95 REAL,
    latency_get_p99 REAL,
    latency_get_count INTEGER,
    ip_country TEXT,
    -- Nulls differ from each other here, so a payload that names no window is never a repeat.
    UNIQUE (install_id, window_start, window_end)
);

CREATE INDEX pings_by_arrival ON pings (received_at);

CREATE VIEW install_summary AS
SELECT
    install_id,
    count(*) AS pings,
    min(received_at) AS first_seen,
    max(received_at) AS last_seen,
    sum(captures) AS captures,
    sum(searches) AS searches,
    sum(gets) AS gets,
    sum(errors) AS errors
FROM pings
WHERE received_at >= strftime('%Y-%m-%dT%H:%M:%fZ', 'now', '-30 days')
GROUP BY install_id;
