// Rate limits. Their sizes are in wrangler.toml.

import { Refusal } from "./refusal";

const PERIOD_SECONDS = "60";

export async function enforce(limit: RateLimit, key: string): Promise<void> {
  if (!(await limit.limit({ key })).success) {
    throw new Refusal(429, "too many requests", { "Retry-After": PERIOD_SECONDS });
  }
}

/** A digest, so that not even the limiter's short-lived counters are named by an address. */
export async function callerKey(request: Request): Promise<string> {
  const network = networkOf(request.headers.get("CF-Connecting-IP") ?? "");
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(network));
  return btoa(String.fromCharCode(...new Uint8Array(digest)));
}

/** One IPv6 caller has a whole /64 to choose addresses from. */
function networkOf(address: string): string {
  if (address.includes(".")) return address;
  const [head = [], tail = []] = address.split("::").map((half) => half.split(":").filter(Boolean));
  const zeros = Array.from({ length: 8 - head.length - tail.length }, () => "0");
  return [...head, ...zeros, ...tail].slice(0, 4).join(":");
}
