import { z } from "zod";
import { CairnError, invalid } from "../../base/errors.ts";
import { count, digest, indent, quoted } from "../../base/text.ts";
import { moment } from "../../base/time.ts";
import { changesById } from "../../graph/journal.ts";
import type { Passage, Source } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { writerOf } from "../../knowledge/changes/writers.ts";
import { searchService } from "../../knowledge/search.ts";
import { deliveryRows, passagesAfter, standingAfter, versionsIn } from "../../knowledge/sources/earlier.ts";
import { joined } from "../../knowledge/sources/exact.ts";
import { keyed, type Piece, type PreparedSource } from "../../knowledge/sources/prepare.ts";
import { unknownSource } from "../../knowledge/sources/read.ts";
import { deliver } from "../../knowledge/sources/store.ts";
import { changeField, changeLine, defineOp } from "../../ops/define.ts";

const MOST_LISTED = 200;

const version = z.string().describe("The id of the change that made the version");

/** Why a version cannot be brought back. */
const FIXED = {
  file: ["is read from a file, which alone gives its versions", "Edit the file."],
  conversation: ["is a conversation, which is only added to", "Undo the changes that added to it."],
} as const;

function fixedBy(rows: readonly Source[], passages: readonly Passage[]): keyof typeof FIXED | undefined {
  if (rows.some(({ place, removed_in }) => place !== null && removed_in === null)) return "file";
  return passages.some(({ speaker }) => speaker !== null) ? "conversation" : undefined;
}

async function rowsOf(view: View, name: string): Promise<Source[]> {
  const rows = await deliveryRows(view, name);
  if (rows.length === 0) throw unknownSource(name);
  return rows;
}

function changeOf(view: View, rows: readonly Source[], id: string): number {
  const found = versionsIn(rows).find(({ change }) => change === view.parseId("change", id));
  if (found) return found.change;
  throw new CairnError("unknown_change", {
    kind: "not_found",
    message: `This source has no version ${quoted(id)}.`,
    fix: "Use an id as source_versions gives it.",
  });
}

export const sourceVersions = defineOp({
  name: "source_versions",
  summary: "List the versions of a source, or read one. It shows words that were forgotten, but none that were erased.",
  access: "owner",
  idempotent: true,
  cli: { unlisted: true, args: ["name", "version?"], examples: ["handbook", "handbook c12wk"] },
  input: z.object({ name: z.string(), version: version.optional() }),
  output: z.object({
    versions: z
      .array(
        z.object({
          id: version,
          number: z.int(),
          how: z.enum(["first", "added", "replaced", "undo"]),
          writer: z.string(),
          at: z.string(),
        }),
      )
      .describe(`The newest ${MOST_LISTED}, newest first`),
    text: z.string().optional().describe("Of the version asked for"),
    fixedBy: z.enum(["file", "conversation"]).optional().describe("Why source_restore would refuse that version"),
  }),

  run: (given, { graph }) =>
    graph.read(async (view) => {
      const rows = await rowsOf(view, given.name);
      const all = versionsIn(rows).map((one, index) => ({ ...one, number: index + 1 }));
      const listed = all.slice(-MOST_LISTED).reverse();
      const changes = await changesById(
        view,
        listed.map(({ change }) => change),
      );
      const versions = listed.flatMap(({ change, isAddition, number }) => {
        const made = changes.find(({ id }) => id === change);
        if (!made) return [];
        const how = number === 1 ? "first" : made.operation === "undo" ? "undo" : isAddition ? "added" : "replaced";
        const id = view.publicId("change", change);
        return { id, number, how, writer: writerOf(made), at: moment(made.at).text } as const;
      });
      if (given.version === undefined) return { versions };
      const passages = await passagesAfter(view, rows, changeOf(view, rows, given.version));
      const text = joined(passages, ({ speaker, text }) => (speaker === null ? text : `${speaker}: ${text}`));
      return { versions, text, fixedBy: fixedBy(rows, passages) };
    }),

  text: ({ versions, text }) =>
    text === undefined
      ? versions.map(({ id, number, how, writer, at }) => `[${id}] ${number}: ${how}, by ${writer}, ${at}`).join("\n")
      : indent(text),
});

/** Each addition counts its lines from 1. In one text it follows the one before, after a blank line. */
function asOneText(passages: readonly Passage[]): Omit<Piece, "key">[] {
  let [above, end] = [0, -1];
  return passages.map(({ source_id, ref, date, date_ms, text, headings, first_line, last_line }, at) => {
    if (source_id !== passages[at - 1]?.source_id) above = end + 1;
    end = above + (last_line ?? 0);
    return {
      ref: ref ?? undefined,
      date: date === null || date_ms === null ? undefined : { text: date, ms: date_ms },
      parts: [text],
      layout: { headings, first_line: first_line && above + first_line, last_line: last_line && end },
    };
  });
}

async function deliveryOf(name: string, deliveries: Source[], passages: Passage[]): Promise<PreparedSource> {
  const { pieces } = await keyed(name, asOneText(passages));
  const [first, ...more] = deliveries.map((row) => row.digest);
  return {
    name,
    title: deliveries.findLast(({ title }) => title !== null)?.title ?? null,
    digest: first && more.length === 0 ? first : digest([first, ...more].join()),
    place: null,
    pieces,
    replace: true,
    mayBeEmpty: true,
    isDocument: true,
    distinctive: false,
    secrets: 0,
  };
}

export const sourceRestore = defineOp({
  name: "source_restore",
  summary:
    "Make an earlier version of a source its newest, or bring back a forgotten source's text. Forgotten facts and erased words stay gone.",
  access: "owner",
  idempotent: true,
  cli: { unlisted: true, args: ["name", "version"], examples: ["handbook c12wk"] },
  input: z.object({ name: z.string(), version }),
  output: z.object({
    change: changeField,
    unquoted: z.int().describe("How many facts quote words that it lacks. Each is marked for review"),
  }),

  run: ({ name, version: id }, { graph, notice, runtime }) =>
    graph.write(async (tx) => {
      const rows = await rowsOf(tx, name);
      const change = changeOf(tx, rows, id);
      const passages = await passagesAfter(tx, rows, change);
      const fixed = fixedBy(rows, passages);
      if (fixed) throw invalid(`Nothing was changed: ${quoted(name)} ${FIXED[fixed][0]}.`, FIXED[fixed][1]);
      const deliveries = standingAfter(rows, change);
      const delivery = await deliveryOf(name, deliveries, passages);
      // A source that stands keeps its present metadata.
      if (rows.every(({ removed_in }) => removed_in !== null)) delivery.metadata = deliveries.at(-1)?.metadata;
      const { unquoted } = await deliver(tx, delivery, { notice, search: runtime.use(searchService) });
      return { unquoted: unquoted.length };
    }),

  text: ({ change, unquoted }) =>
    `${changeLine(change)}${unquoted > 0 ? ` Marked for review, as its quote has gone: ${count(unquoted, "fact")}.` : ""}`,
});
