import { setTimeout as sleep } from "node:timers/promises";
import { asCairnError } from "../base/errors.ts";
import type { Host } from "./host.ts";

const WAIT_MS = 3000;

/** Gives the code of the database's failure, if it has one. Callers share one check at a time. */
export function databaseCheck({ runtime: { db, log } }: Host): () => Promise<string | undefined> {
  let checking: Promise<string | undefined> | undefined;
  async function check(): Promise<string | undefined> {
    const checked = db.check().then(
      () => undefined,
      (cause: unknown) => {
        const { code, text } = asCairnError(cause);
        log.error({ code }, text);
        return code;
      },
    );
    const failure = await Promise.race([checked, sleep(WAIT_MS, "timeout", { ref: false })]);
    checking = undefined;
    return failure;
  }
  return () => {
    checking ??= check();
    return checking;
  };
}
