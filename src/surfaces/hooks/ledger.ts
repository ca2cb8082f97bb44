import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { digest } from "../../base/text.ts";

const KEY_LENGTH = 12;

/** What one chat has been given, or has had stored, from one run of a hook to the next. It holds digests, never text. */
export class Ledger {
  readonly #path: string;

  private constructor(path: string) {
    this.#path = path;
  }

  /** One for all stores, since what a chat has been given stays in it. */
  static given(home: string, connection: string): Ledger {
    return new Ledger(join(home, "hooks", "given", connection));
  }

  /** One for each server, and one for databases, which are moved and restored under other names. */
  static stored(home: string, server: string | undefined, connection: string): Ledger {
    return new Ledger(join(home, "hooks", server ? `stored-${digest(server, KEY_LENGTH)}` : "stored", connection));
  }

  /** Those of the keys that this chat has had stored in other stores, if it has had nothing stored in this one. */
  enteredElsewhere(keys: readonly string[]): string[] {
    const folder = dirname(dirname(this.#path));
    if (existsSync(this.#path) || !existsSync(folder)) return [];
    const others = readdirSync(folder)
      .filter((name) => name.startsWith("stored"))
      .map((name) => new Ledger(join(folder, name, basename(this.#path))).#read());
    return keys.filter((key) => others.some((entered) => entered.has(digest(key, KEY_LENGTH))));
  }

  lacking<T>(items: readonly T[], keyOf: (item: T) => string): T[] {
    const entered = this.#read();
    return items.filter((item) => !entered.has(digest(keyOf(item), KEY_LENGTH)));
  }

  /** Enters the keys, and returns those that no run entered first. A hook that is installed twice runs twice at once. */
  claim(keys: readonly string[]): string[] {
    const fresh = this.lacking(keys, (key) => key);
    if (fresh.length === 0) return [];
    const run = randomUUID().slice(0, 8);
    mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 });
    appendFileSync(this.#path, `\n${[run, ...fresh.map((key) => digest(key, KEY_LENGTH))].join(" ")}`);
    const entered = this.#read();
    return fresh.filter((key) => entered.get(digest(key, KEY_LENGTH)) === run);
  }

  clear(): void {
    rmSync(this.#path, { force: true });
  }

  /** Removes the ledgers of this kind that have not been written to since then. */
  sweep(since: number): void {
    const folder = dirname(this.#path);
    for (const name of existsSync(folder) ? readdirSync(folder) : []) {
      const path = join(folder, name);
      if ((statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? since) < since) rmSync(path, { force: true });
    }
  }

  /** Each key, with the first run that entered it. */
  #read(): Map<string, string> {
    const lines = existsSync(this.#path) ? readFileSync(this.#path, "utf8").split("\n") : [];
    return new Map(
      lines.reverse().flatMap((line) => {
        const [run = "", ...keys] = line.split(" ");
        return keys.map((key) => [key, run] as const);
      }),
    );
  }
}
