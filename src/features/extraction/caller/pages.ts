// What a calling agent is given to read. Nothing is reserved, so a page that is never answered simply stays unread.
import { CairnError } from "../../../base/errors.ts";
import { idsOf } from "../../../base/lists.ts";
import { masked } from "../../../base/secrets.ts";
import { digest } from "../../../base/text.ts";
import type { Passage } from "../../../graph/schema.ts";
import type { Rows, View } from "../../../graph/view.ts";
import { BUILT_IN } from "../extractor.ts";
import { MOST_PASSAGES, partOf, type TextPart } from "../pipeline/chunks.ts";
import { readable } from "../pipeline/readable.ts";
import { unknownSource } from "../pipeline/start.ts";
import { storedAt } from "../pipeline/stored-at.ts";
import { READ } from "../pipeline/tables.ts";

/** As far back as a chunk's overlap reaches. */
const EARLIER = 8;

/** Consecutive passages of one source. */
export interface Page {
  /** Its first passage, its length and a digest of its words. */
  id: string;
  source: string;
  passages: number[];
  /** Those just before it, whose end is shown again. */
  earlier: number[];
  /** When it was stored, which stands for the date of a passage that has none. */
  storedAt: number;
}

/** Passages that no model has read. The built-in extractor misses too much to count, and so does a run that was undone. */
function unread(view: View): Rows<"passages"> {
  const read = view.session.sql
    .selectFrom("run_passages")
    .innerJoin("runs", (on) =>
      on.onRef("runs.project_id", "=", "run_passages.project_id").onRef("runs.id", "=", "run_passages.run_id"),
    )
    .leftJoin("changes", (on) =>
      on.onRef("changes.project_id", "=", "runs.project_id").onRef("changes.id", "=", "runs.change_id"),
    )
    .select("run_passages.passage_id")
    .where("run_passages.project_id", "=", view.project.id)
    .where("run_passages.state", "=", READ)
    .where("runs.extractor", "!=", BUILT_IN)
    .where("changes.undone_by", "is", null);
  return view.open("passages").where((eb) => eb.not(eb("id", "in", read)));
}

/** How many passages are unread, in one source or in the project. */
export async function countUnread(view: View, source?: string): Promise<number> {
  const deliveries = view.open("sources").clearSelect().select("id");
  const rows =
    source === undefined ? unread(view) : unread(view).where("source_id", "in", deliveries.where("name", "=", source));
  const counted = rows.clearSelect().select((eb) => eb.fn.countAll<number>().as("n"));
  return (await counted.executeTakeFirstOrThrow()).n;
}

/** The ids of those of these passages that are a source's, in order. No text is read, since a page needs little of it. */
async function idsIn(view: View, source: string, among: Rows<"passages"> = view.open("passages")): Promise<number[]> {
  const deliveries = idsOf(await view.find("sources", "name", [source]));
  const own = among.clearSelect().select("id").where("source_id", "in", deliveries);
  return idsOf(await own.orderBy("source_id").orderBy("ordinal").orderBy("id").execute());
}

async function sourceOf(view: View, passage: Passage | undefined): Promise<string | undefined> {
  return passage && (await view.find("sources", "id", [passage.source_id]))[0]?.name;
}

/** The first unread page of a source, or else of the source that has waited longest, so that later news is read later. */
export async function nextPage(view: View, named?: string): Promise<{ page: Page; part: TextPart } | undefined> {
  const source = named ?? (await sourceOf(view, await unread(view).orderBy("id").limit(1).executeTakeFirst()));
  if (source === undefined) return undefined;
  const all = await idsIn(view, source);
  if (all.length === 0) throw unknownSource(source);
  const open = await idsIn(view, source, unread(view).limit(MOST_PASSAGES));
  if (open[0] === undefined) return undefined;
  const start = all.indexOf(open[0]);
  const waiting = open.filter((id, at) => all[start + at] === id);
  const undated = new Date(await storedAt(view, await view.find("passages", "id", waiting.slice(0, 1))))
    .toISOString()
    .slice(0, 10);
  const part = await partOf(view, earlierOf(all, start), waiting, undated);
  return { part, page: await pageOf(view, source, all, start, part.ids.length) };
}

/** The page that an id was given for, if its text is still what it was. */
export async function requirePage(view: View, id: string): Promise<Page> {
  const [, first, length] = /^(\d{1,15})-(\d{1,4})-/.exec(id) ?? [];
  const source = first && (await sourceOf(view, (await view.find("passages", "id", [Number(first)]))[0]));
  if (!source) throw pageChanged();
  const all = await idsIn(view, source);
  const start = all.indexOf(Number(first));
  const page = await pageOf(view, source, all, start, Number(length));
  if (page.id !== id) throw pageChanged();
  return page;
}

export async function requireUnchanged(view: View, { id, passages }: Page): Promise<void> {
  if ((await idOf(view, passages)) !== id) throw pageChanged();
}

async function pageOf(view: View, source: string, all: number[], start: number, length: number): Promise<Page> {
  const passages = all.slice(start, start + length);
  const earlier = earlierOf(all, start);
  return {
    id: await idOf(view, passages),
    source,
    passages,
    earlier,
    storedAt: await storedAt(view, await view.find("passages", "id", all.slice(start, start + 1))),
  };
}

function earlierOf(all: number[], start: number): number[] {
  return all.slice(Math.max(0, start - EARLIER), start);
}

async function idOf(view: View, ids: number[]): Promise<string> {
  const passages = await readable(view, await view.find("passages", "id", ids));
  const words = passages.sort((a, b) => a.id - b.id).map(({ id, text }) => [id, masked(text)]);
  return `${ids[0]}-${ids.length}-${digest(JSON.stringify(words), 8)}`;
}

function pageChanged(): CairnError {
  return new CairnError("page_changed", {
    kind: "conflict",
    message:
      "This project has no such page, or some of its text has been replaced, forgotten or erased since it was given.",
    fix: "Call extract_next again. Hand back, under the new page, the facts that its text still states.",
  });
}
