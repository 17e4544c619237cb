// Writing a payload to the pings table.

import type { Payload } from "./payload";

type Row = Record<string, string | number | null | undefined>;

/** A window that is already there stays as it is. */
export async function store(db: D1Database, payload: Payload, country?: string): Promise<void> {
  const row = { ...rowOf(payload), ip_country: country };
  const columns = Object.keys(row);
  await db
    .prepare(
      `INSERT INTO pings (${columns.join(", ")}) VALUES (${columns.map(() => "?").join(", ")})
       ON CONFLICT (install_id, window_start, window_end) DO NOTHING`,
    )
    .bind(...Object.values(row).map((value) => value ?? null))
    .run();
}

function rowOf({ events, latency, ...payload }: Payload): Row {
  const row: Row = {
    install_id: payload.install_id,
    version: payload.version,
    window_start: payload.window_start,
    window_end: payload.window_end,
    captures: events?.captures ?? 0,
    searches: events?.searches ?? 0,
    gets: events?.gets ?? 0,
    errors: events?.errors ?? 0,
    models: JSON.stringify(events?.models ?? {}),
    clients: JSON.stringify(events?.clients ?? {}),
    crashes: JSON.stringify(payload.crashes ?? []),
  };
  for (const operation of ["capture", "search", "get"]) {
    for (const measure of ["p50", "p95", "p99", "count"] as const) {
      row[`latency_${operation}_${measure}`] = latency?.[operation]?.[measure];
    }
  }
  return row;
}
