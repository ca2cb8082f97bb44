import type { z } from "zod";
import { CairnError } from "../../base/errors.ts";

/** An error whose code is one of OAuth's. */
export class Refusal extends CairnError {
  constructor(code: string, message: string, fix = "Connect again from the client.") {
    super(code, { kind: "invalid", message, fix });
  }
}

/** As OAuth words it, in the few characters that it allows. Undefined for any other error. */
export function refusalOf(cause: unknown): { error: string; error_description: string } | undefined {
  if (!(cause instanceof Refusal)) return undefined;
  return { error: cause.code, error_description: `${cause.message} ${cause.fix}`.replace(/[^ -~]|["\\]/g, "'") };
}

export function parsed<T>(schema: z.ZodType<T>, given: unknown, code: string): T {
  const result = schema.safeParse(given);
  if (result.success) return result.data;
  const faults = result.error.issues.slice(0, 3).map(({ path, message }) => `${path.join(".") || "body"}: ${message}.`);
  throw new Refusal(code, faults.join(" "), "Correct that, and send it again.");
}
