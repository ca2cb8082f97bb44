import { readlinkSync, realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";

const MOST_LINKS = 40;

/** The file behind any links, even one that does not exist yet. SQLite keeps a store's log beside that. */
export function targetOf(file: string, hops = MOST_LINKS): string {
  try {
    return hops === 0 ? file : targetOf(resolve(realpathSync(dirname(file)), readlinkSync(file)), hops - 1);
  } catch {
    // It is no link, or whoever opens it will say what is wrong.
    return file;
  }
}
