export { Client, type ClientOptions } from "./client.js";
export { findDaemon, type Address, type LocalOptions } from "./daemon.js";
export {
  ChatmemError,
  InvalidInput,
  NotFound,
  Refused,
  Unauthorized,
  Unavailable,
} from "./errors.js";
export type { Schemas } from "./shapes.js";
