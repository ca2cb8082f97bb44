// Only a rewrite clears deleted text out of a SQLite file. In a large one, the erasures of some minutes share a rewrite.
import { sql } from "kysely";
import { asCairnError } from "../../base/errors.ts";
import { cleanFiles, isScrubPending } from "../../db/scrub.ts";
import type { Runtime } from "../../ops/invoke.ts";
import { defineService, offer } from "../../ops/services.ts";

const LARGE_BYTES = 16 * 2 ** 20;
const WAIT_MINUTES = 10;

class Scrubs {
  readonly #runtime: Runtime;
  #timer: NodeJS.Timeout | undefined;
  #underWay: Promise<unknown> | undefined;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** Takes on a scrub that was requested, if the file is large. Should this process die first, the next start does it. */
  async putOff(tell: (text: string) => void): Promise<boolean> {
    const { db } = this.#runtime;
    if (db.dialect !== "sqlite") return false;
    const size = sql<{
      bytes: number;
    }>`select page_count * page_size as bytes from pragma_page_count, pragma_page_size`;
    const { rows } = await db.read((session) => size.execute(session.sql));
    if ((rows[0]?.bytes ?? 0) < LARGE_BYTES) return false;
    this.#timer ??= setTimeout(() => this.#scrub(), WAIT_MINUTES * 60e3).unref();
    tell(
      `No call returns the erased text. It leaves the database's files within ${WAIT_MINUTES} minutes, or when this Cairn closes. To clear it now, run: cairn erase --finish`,
    );
    return true;
  }

  async close(): Promise<void> {
    if (this.#timer) this.#scrub();
    await this.#underWay;
  }

  #scrub(): void {
    const { db, log } = this.#runtime;
    const warn = (text: string): void => log.warn({}, text);
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#underWay = Promise.resolve(this.#underWay)
      .then(async () => (await db.read(isScrubPending)) && cleanFiles(db, warn))
      .catch((error: unknown) => warn(asCairnError(error).text));
  }
}

export const scrubsService = defineService<Scrubs>("scrubs");

export const scrubs = offer(
  scrubsService,
  (runtime) => new Scrubs(runtime),
  (started) => started.close(),
);
