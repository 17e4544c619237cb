/** Failures that a caller can act on. Each message names the cause and the cure. */

import type { Schemas } from "./shapes.js";

export class ChatmemError extends Error {
  override name = "ChatmemError";
}

export class InvalidInput extends ChatmemError {
  override name = "InvalidInput";
}

export class NotFound extends ChatmemError {
  override name = "NotFound";
}

export class Unauthorized extends ChatmemError {
  override name = "Unauthorized";
}

export class Unavailable extends ChatmemError {
  override name = "Unavailable";
}

/** Notes that did not pass. `result` has all that is needed to mend them. */
export class Refused extends InvalidInput {
  override name = "Refused";

  constructor(
    message: string,
    readonly result: Schemas["Published"],
  ) {
    super(message);
  }
}

const KINDS: Record<number, typeof ChatmemError> = {
  400: InvalidInput,
  401: Unauthorized,
  403: Unauthorized,
  404: NotFound,
  413: InvalidInput,
  503: Unavailable,
};

export function errorFor(status: number, failure: Schemas["Failure"]): ChatmemError {
  if (failure.refusal) return new Refused(failure.error, failure.refusal);
  return new (KINDS[status] ?? ChatmemError)(failure.error);
}
