// What a client may send. Unknown fields are dropped, so a newer client is not refused.

import * as z from "zod";

// Small enough that the sums in install_summary cannot overflow.
const count = z.uint32();
const milliseconds = z.number().nonnegative().nullish();
const time = z.iso.datetime({ offset: true }).nullish();
const countsByName = z.record(z.string(), count).nullish();

const events = z.object({
  captures: count.nullish(),
  searches: count.nullish(),
  gets: count.nullish(),
  errors: count.nullish(),
  models: countsByName,
  clients: countsByName,
});

const latency = z.object({
  count: count.nullish(),
  min: milliseconds,
  max: milliseconds,
  mean: milliseconds,
  p50: milliseconds,
  p95: milliseconds,
  p99: milliseconds,
});

const crash = z.object({ type: z.string(), frames: z.array(z.string()) });

export const payloadSchema = z.object({
  install_id: z.string().min(1).max(128),
  version: z.string().nullish(),
  window_start: time,
  window_end: time,
  events: events.nullish(),
  latency: z.record(z.string(), latency.nullish()).nullish(),
  crashes: z.array(crash).nullish(),
});

export type Payload = z.infer<typeof payloadSchema>;
