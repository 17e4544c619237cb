// The telemetry ingest's one route. See docs/telemetry-ingest.md.

import { readPayload } from "./body";
import { callerKey, enforce } from "./limits";
import { Refusal } from "./refusal";
import { store } from "./store";

interface Env {
  DB: D1Database;
  PER_CALLER: RateLimit;
  PER_INSTALL: RateLimit;
}

const METHODS = "POST, OPTIONS";
const CORS = {
  "Access-Control-Allow-Origin": "*",
  "Access-Control-Allow-Methods": METHODS,
  "Access-Control-Allow-Headers": "*",
  "Access-Control-Expose-Headers": "Retry-After",
};

export default {
  async fetch(request, env) {
    if (request.method === "OPTIONS") return answer(204, null);
    try {
      await ingest(request, env);
      return answer(200, "ok");
    } catch (error) {
      if (error instanceof Refusal) return answer(error.status, error.message, error.headers);
      console.error("could not store a ping:", error);
      return answer(500, "could not store the payload; send it again later");
    }
  },
} satisfies ExportedHandler<Env>;

async function ingest(request: Request<unknown, IncomingRequestCfProperties>, env: Env) {
  if (request.method !== "POST") throw new Refusal(405, "use POST", { Allow: METHODS });
  if (new URL(request.url).pathname !== "/v1/ping") throw new Refusal(404, "use /v1/ping");
  // Before the body is read, so that invalid payloads count too.
  await enforce(env.PER_CALLER, await callerKey(request));
  const payload = await readPayload(request);
  await enforce(env.PER_INSTALL, payload.install_id);
  await store(env.DB, payload, request.cf?.country);
}

function answer(status: number, text: string | null, headers: Record<string, string> = {}) {
  return new Response(text, { status, headers: { ...CORS, ...headers } });
}
