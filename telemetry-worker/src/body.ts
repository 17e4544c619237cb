// From a request's body to a valid payload.

import { type Payload, payloadSchema } from "./payload";
import { Refusal } from "./refusal";

const MOST_BYTES = 32 * 1024;

export async function readPayload(request: Request): Promise<Payload> {
  const result = payloadSchema.safeParse(parseJson(await readBounded(request)));
  if (result.success) return result.data;
  const faults = result.error.issues
    .slice(0, 3)
    .map(({ path, message }) => `${path.join(".") || "payload"}: ${message}`);
  throw new Refusal(400, faults.join("\n"));
}

/** Counts as it reads, since a chunked body declares no length. */
async function readBounded(request: Request): Promise<Uint8Array> {
  const bytes = new Uint8Array(MOST_BYTES);
  let length = 0;
  for await (const chunk of (request.body ?? []) as AsyncIterable<Uint8Array>) {
    if (length + chunk.length > MOST_BYTES) throw new Refusal(413, "the body is over 32 KiB");
    bytes.set(chunk, length);
    length += chunk.length;
  }
  return bytes.subarray(0, length);
}

function parseJson(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true, ignoreBOM: false }).decode(bytes));
  } catch {
    throw new Refusal(400, "the body is not JSON in UTF-8");
  }
}
