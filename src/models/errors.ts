import { CairnError } from "../base/errors.ts";

/** A failure that may pass. */
export function modelError(code: string, message: string, fix: string, cause?: unknown): CairnError {
  return new CairnError(code, { kind: "unavailable", message, fix, cause });
}

/** A failure that asking again will not mend. */
export function lasting(code: string, message: string, fix: string): CairnError {
  return new CairnError(code, { kind: "invalid", message, fix });
}

/** A prompt or its reply did not fit, so a shorter question may do. */
export class TooLong<Item = unknown> extends CairnError {
  readonly #complete: Item[];

  constructor(code: string, message: string, fix: string, complete: Item[] = []) {
    super(code, { kind: "invalid", message, fix });
    this.#complete = complete;
  }

  /** The items that came before a cut-off. They quote the text, so they are no field that a log would print. */
  get complete(): Item[] {
    return this.#complete;
  }
}

/** Whether a call that failed without a reply may have been charged all the same. One that was refused is not. */
export function mayBeCharged(error: unknown): boolean {
  const unanswered = ["model_timed_out", "model_not_ready", "model_reply_unreadable"];
  return !(error instanceof CairnError) || unanswered.includes(error.code);
}
