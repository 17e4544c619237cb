/** Writing arguments as a query string or as JSON. */

import { InvalidInput } from "./errors.js";

export function queryString(query: object): string {
  const pairs = new URLSearchParams();
  for (const [name, given] of Object.entries(query)) {
    for (const value of [given ?? []].flat() as (string | number | boolean | Date)[]) {
      pairs.append(name, value instanceof Date ? timeText(name, value) : String(value));
    }
  }
  return pairs.toString();
}

export function jsonBody(fields: object): string {
  const written = Object.entries(fields).map(([name, value]: [string, unknown]) => [
    name,
    value instanceof Date ? timeText(name, value) : value,
  ]);
  return JSON.stringify(Object.fromEntries(written));
}

/** JSON.stringify writes an invalid Date as null, which would drop a filter of `forget`. */
function timeText(name: string, time: Date): string {
  if (Number.isNaN(time.getTime())) throw new InvalidInput(`\`${name}\` is an invalid Date.`);
  return time.toISOString();
}
