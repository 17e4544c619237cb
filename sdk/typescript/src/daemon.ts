/** Finding the local daemon. */

import { execFile } from "node:child_process";
import { promisify } from "node:util";

import { Unavailable } from "./errors.js";

export interface Address {
  url: string;
  token: string;
  /** The private socket. Once the daemon has stopped, another user could be listening on its port. */
  socket?: string;
}

export interface LocalOptions {
  /** The `chatmem` program, if it is not on the PATH. */
  command?: string;
}

/** Starts the daemon if need be. The token comes by a pipe, so no process list shows it. */
export async function findDaemon({ command = "chatmem" }: LocalOptions = {}): Promise<Address> {
  let printed: string;
  try {
    printed = (await promisify(execFile)(command, ["token", "--json"])).stdout;
  } catch (error) {
    // Not kept as the cause: it holds what was printed, which may be the token.
    const { code, stderr } = error as { code?: unknown; stderr?: string };
    throw new Unavailable(
      code === "ENOENT"
        ? `${command} was not found. Put it on the PATH, or give its path as \`command\`.`
        : stderr?.trim() || `${command} failed (${String(code)}). Run \`chatmem doctor\`.`,
    );
  }
  try {
    const { url, token, socket } = JSON.parse(printed) as Partial<Address>;
    if (token && socket) return { url: url ?? "http://localhost", token, socket };
    // Windows has no private socket.
    if (token && url) return { url, token };
  } catch {
    // Reported below, without the text.
  }
  throw new Unavailable("`chatmem token --json` gave no address and token. Run `chatmem doctor`.");
}
