/** Sending a request to a daemon, again if its reply is lost. */

// Not fetch, which on Node gives up on a reply after five minutes. An import can take longer.
import http from "node:http";
import https from "node:https";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

import type { Address } from "./daemon.js";
import { queryString } from "./encoding.js";
import { ChatmemError, errorFor, InvalidInput, Unauthorized, Unavailable } from "./errors.js";
import type { Schemas } from "./shapes.js";

export interface Call {
  method: "GET" | "POST";
  path: string;
  query?: object;
  headers?: Record<string, string>;
  /** A function is called once for each try. */
  body?: string | (() => AsyncIterable<Uint8Array>);
}

const PAUSES_MS = [0, 50, 200, 1000, 3000]; // One before each try.

/** The request may or may not have been carried out. */
class Lost extends Error {}

export class Channel {
  #address: Promise<Address> | undefined;

  constructor(private readonly locate: () => Promise<Address>) {}

  json(call: Call): Promise<unknown> {
    return this.#withRetries(call, async (reply) => {
      const body = await whole(reply);
      try {
        return JSON.parse(body) as unknown;
      } catch {
        throw new ChatmemError("the answer is not JSON. Check that `url` is chatmem's.");
      }
    });
  }

  /** Tried again only until the reply begins, since pieces cannot be taken back. */
  async *stream(call: Call): AsyncGenerator<Uint8Array, void> {
    const reply = await this.#withRetries(call, (begun) => Promise.resolve(begun));
    try {
      yield* reply as AsyncIterable<Uint8Array>;
    } catch (cause) {
      throw new Unavailable("the download was cut off. Start it again.", { cause });
    }
  }

  async #withRetries<T>(call: Call, read: (reply: http.IncomingMessage) => Promise<T>): Promise<T> {
    let lost: unknown;
    for (const pause of PAUSES_MS) {
      if (pause) await sleep(pause);
      const wasKnown = this.#address !== undefined;
      const used = (this.#address ??= this.locate());
      let address: Address | undefined;
      try {
        address = await used;
        return await read(await send(address, call));
      } catch (error) {
        if (address && !(error instanceof Lost || error instanceof Unauthorized)) throw error;
        // The port or the token may have changed. Calls that fail together ask only once.
        if (this.#address === used) this.#address = undefined;
        if (!(error instanceof Lost || (error instanceof Unauthorized && wasKnown))) throw error;
        lost = error;
      }
    }
    if (lost instanceof Unauthorized) throw lost;
    const reason = lost instanceof Lost ? lost.message : "no answer";
    throw new Unavailable(
      `the chatmem daemon cannot be reached (${reason}). Run \`chatmem doctor\`.`,
      { cause: lost },
    );
  }
}

async function send({ url, token, socket }: Address, call: Call): Promise<http.IncomingMessage> {
  const target = new URL(url.replace(/\/+$/, "") + call.path);
  target.search = queryString(call.query ?? {});
  const database = Buffer.from(process.env["CHATMEM_DATABASE_URL"]?.trim() ?? "").toString("hex");
  const admission = socket ? { "Chatmem-Database": database } : { Authorization: `Bearer ${token}` };
  const reply = await new Promise<http.IncomingMessage>((resolve, reject) => {
    const source = typeof call.body === "function" ? Readable.from(call.body()) : undefined;
    const request = (target.protocol === "https:" ? https : http).request(target, {
      method: call.method,
      ...(socket && { socketPath: socket }),
      // Told to close, the daemon would reset an upload that it refuses, and lose its own reply.
      headers: { ...call.headers, ...admission, Connection: "keep-alive" },
      // The global agent may use a proxy, which would be handed the token and the chats.
      agent: false,
    });
    request.on("response", (begun) => {
      // The rest of a refused upload is not sent.
      begun.on("close", () => request.destroy());
      resolve(begun);
    });
    request.on("error", (cause) => {
      reject(new Lost(cause.message, { cause }));
    });
    if (source) {
      request.on("close", () => source.destroy());
      source.pipe(request);
      source.on("error", (error) => {
        reject(error);
        // Ending it would import half a file.
        request.destroy();
      });
    } else {
      request.end(call.body);
    }
  });
  const status = reply.statusCode ?? 0;
  if (status === 200) return reply;
  throw failure(status, await whole(reply));
}

async function whole(reply: http.IncomingMessage): Promise<string> {
  try {
    return await text(reply);
  } catch (cause) {
    throw new Lost("the reply was cut off", { cause });
  }
}

function failure(status: number, body: string): Error {
  try {
    const said = JSON.parse(body) as Schemas["Failure"];
    if (typeof said.error === "string") return errorFor(status, said);
  } catch {
    // Not chatmem's own words: its shutdown, or something in between, cut the call short.
  }
  if (status === 400) return new InvalidInput("the request was refused. Keep a URL under 64 KB.");
  const reason = `the answer had HTTP status ${String(status)}`;
  return status >= 500 ? new Lost(reason) : new ChatmemError(`${reason}.`);
}
