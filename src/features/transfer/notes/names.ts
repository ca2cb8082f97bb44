import { join, sep } from "node:path";
import { Unreadable } from "../../../base/unreadable.ts";
import type { Graph } from "../../../graph/graph.ts";
import { changesById } from "../../../graph/journal.ts";
import type { Source } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import { passagesOf } from "../../../knowledge/sources/quotes.ts";
import { type Disk, diskOf } from "../disk.ts";
import { partsOf, placeAt } from "./ledger.ts";
import { parseFile } from "./parse.ts";

const SAMPLE = 8;

/** The operations that read files. */
export const READS_FILES = /^(import|follow)$/;

export const linesOf = (text: string): Set<string> =>
  new Set(text.split("\n").flatMap((line) => (/[\p{L}\p{N}]/u.test(line) ? line.trim() : [])));

export async function storedLines(view: View, source: string): Promise<Set<string>> {
  return linesOf((await passagesOf(view, source)).map(({ text }) => text).join("\n"));
}

/** The share of the old lines' characters that the new ones still have. From a half, it is the same document. */
export function shareKept(old: Set<string>, now: Set<string>): number {
  let [kept, all] = [0, 0];
  for (const line of old) [kept, all] = [kept + (now.has(line) ? line.length : 0), all + line.length];
  return all === 0 ? 0 : kept / all;
}

const isOnDisk = ({ place }: Source, disk: Disk): boolean => place !== null && disk.holds(place);

/**
 * What the names of a folder's sources start with: its own name or, if another folder has that, as many of the folders
 * above as tell the two apart. Sources that have moved, or that have no place yet, are its own if it has their text.
 */
export async function labelFor(
  graph: Graph,
  { folder, given, files, wasImported }: { folder: string; given: string; files: string[]; wasImported: boolean },
): Promise<string> {
  const disk = diskOf(folder);
  async function suits(label: string): Promise<boolean> {
    const holders = await graph.read((view) =>
      view.open("sources").where("name", ">", `${label}/`).where("name", "<", `${label}0`).execute(),
    );
    if (holders.some(({ name, place }) => place === placeAt(join(folder, name.slice(label.length))))) return true;
    if (holders.some((one) => isOnDisk(one, disk) && !one.place?.startsWith(placeAt(folder + sep)))) return false;
    if (holders.length === 0) {
      const rival = await graph.read(({ session, project }) =>
        session.sql
          .selectFrom("read_files")
          .select("spot")
          .where((eb) => eb.and({ project_id: project.id, state: "folder", source: label }))
          .executeTakeFirst(),
      );
      return !rival;
    }
    const placeless = holders.every(({ place }) => place === null);
    const names = new Set(holders.map(({ name }) => name));
    const shared = files.filter((path) => names.has(`${label}/${path}`.normalize("NFC"))).slice(0, SAMPLE);
    if (placeless && (wasImported || shared.length === 0)) return true;
    let alike = 0;
    for (const path of shared) {
      const parsed = await parseFile(folder, path);
      const stored = await graph.read((view) => storedLines(view, `${label}/${path}`.normalize("NFC")));
      if (!(parsed instanceof Unreadable) && shareKept(stored, linesOf(parsed.text)) >= 0.5) alike++;
    }
    return alike > shared.length / 2;
  }
  const parts = partsOf(disk.given(given).normalize("NFC"));
  for (let length = 1; ; length++) {
    const label = parts.slice(-length).join("/") + (length > parts.length ? ` (${length - parts.length + 1})` : "");
    if (await suits(label)) return label;
  }
}

/** The source of a file that the ledger does not know: `wanted`, unless that is another's, as an ingested text may be. */
export async function nameFor(view: View, disk: Disk, wanted: string, place: string, text?: string): Promise<string> {
  for (let number = 1; ; number++) {
    const name = number === 1 ? wanted : `${wanted} (${number})`;
    const [holder] = await view.find("sources", "name", [name]);
    if (!holder) return name;
    if (text === undefined) continue;
    if (holder.place === place) return name;
    if (isOnDisk(holder, disk)) continue;
    const [change] = await changesById(view, [holder.origin]);
    if (READS_FILES.test(change?.operation ?? "") || shareKept(await storedLines(view, name), linesOf(text)) >= 0.5)
      return name;
  }
}
