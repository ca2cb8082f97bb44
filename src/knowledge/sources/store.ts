import { invalid } from "../../base/errors.ts";
import { groupBy, idsOf } from "../../base/lists.ts";
import { redactSecrets } from "../../base/secrets.ts";
import { digest, quoted, some } from "../../base/text.ts";
import { type Moment, optionalTime } from "../../base/time.ts";
import type { Passage } from "../../graph/schema.ts";
import type { Writer } from "../../graph/writer.ts";
import type { OpContext } from "../../ops/define.ts";
import { hideRejected } from "../review/rejected-passages.ts";
import type { Search } from "../search.ts";
import { passagesOf } from "./quotes.ts";
import { cutToSize, splitDocument } from "./split.ts";
import { Threads } from "./threads.ts";
import { retire } from "./versions.ts";

/** A document or a conversation, as a caller gives it. */
export interface SourceInput {
  source: string;
  title?: string;
  date?: string;
  text?: string;
  messages?: { ref?: string; speaker: string; text: string; date?: string }[];
  /** Whether a `text` is its source's new version, or is added to it. By default, the first if most paragraphs recur. */
  replace?: boolean;
  /** The machine and file that it was read from. */
  place?: string;
}

/** A message or a paragraph: what is either new or known, as a whole. */
interface Piece {
  key: string;
  ref?: string;
  speaker?: string;
  date?: Moment;
  parts: string[];
  layout?: Pick<Passage, "headings" | "first_line" | "last_line">;
}

export interface PreparedSource {
  name: string;
  title: string | null;
  digest: string;
  place: string | null;
  replace?: boolean;
  pieces: Piece[];
  /** One short message can recur by chance; a document or a conversation cannot. */
  distinctive: boolean;
  /** How many were redacted. */
  secrets: number;
}

export async function prepareSource({
  source,
  title,
  date,
  text,
  messages,
  replace,
  place,
}: SourceInput): Promise<PreparedSource> {
  if ((text === undefined) === (messages === undefined)) {
    throw invalid("Nothing was stored: ingest needs either text or messages.", "Give exactly one of the two.");
  }
  let secrets = 0;
  const redact = (raw: string): string => {
    const redacted = redactSecrets(raw);
    secrets += redacted.found;
    return redacted.text;
  };
  const written = optionalTime(date, "date");
  const unkeyed: Omit<Piece, "key">[] =
    messages?.map((message, index) => ({
      ref: message.ref,
      speaker: message.speaker,
      date: optionalTime(message.date, `messages[${index}].date`) ?? written,
      parts: cutToSize(redact(message.text)),
    })) ??
    (await splitDocument(redact(text ?? ""))).map(({ text: part, headings, firstLine, lastLine }) => ({
      date: written,
      parts: [part],
      layout: {
        headings: headings.length > 0 ? JSON.stringify(headings) : null,
        first_line: firstLine,
        last_line: lastLine,
      },
    }));

  // Without a ref, a piece is known by what it says and how often that has been said, so a second "ok" is kept.
  const said = new Map<string, number>();
  const contents = unkeyed.map(({ speaker, date, parts }) =>
    digest(JSON.stringify([speaker, messages && date?.ms, parts])),
  );
  const pieces = unkeyed.map((piece, index): Piece => {
    const content = contents[index] ?? "";
    said.set(content, (said.get(content) ?? 0) + 1);
    return { ...piece, key: digest(JSON.stringify([source, piece.ref || [content, said.get(content)]])) };
  });
  const heading = title ? redact(title) : null;
  return {
    name: source,
    title: heading,
    place: place ?? null,
    replace,
    digest: digest(JSON.stringify([heading, written?.ms, contents])),
    pieces: pieces.filter(({ parts }) => parts.length > 0),
    distinctive: !messages || messages.length > 1,
    secrets,
  };
}

/** The passages that hold a delivery once it is stored, old and new, and their source, which may be an earlier copy. */
export async function passagesDelivered(
  tx: Writer,
  delivery: PreparedSource,
): Promise<{ source: string; passages: number[] }> {
  await tx.flush();
  const keys = delivery.pieces.map((piece) => piece.key);
  const own = await tx.find("passages", "key", keys);
  const [copy] = own.length > 0 ? [] : await tx.find("sources", "digest", [delivery.digest]);
  const passages = copy ? await tx.find("passages", "source_id", [copy.id]) : own;
  return { source: (copy ?? delivery).name, passages: idsOf(passages).sort((a, b) => a - b) };
}

/** Returns the pieces that were new. */
export async function storeSource(
  tx: Writer,
  { pieces, distinctive, secrets: _, replace, ...source }: PreparedSource,
  { notice, search }: Pick<OpContext, "notice"> & { search?: Search },
): Promise<Piece[]> {
  if (replace) {
    const keys = new Set(pieces.map(({ key }) => key));
    await retire(
      tx,
      (await passagesOf(tx, source.name)).filter(({ key }) => !keys.has(key)),
    );
  }
  const copies = distinctive && !replace ? await tx.find("sources", "digest", [source.digest]) : [];
  if (copies[0] && copies.every((copy) => copy.name !== source.name)) {
    notice(`The same text is already stored as source ${quoted(copies[0].name)}. Use that name to quote it.`);
    return [];
  }
  const stored = await tx.find(
    "passages",
    "key",
    pieces.map((piece) => piece.key),
  );
  const known = new Map<string, string>();
  for (const [key, rows] of groupBy(
    stored.sort((a, b) => a.id - b.id),
    (row) => row.key,
  )) {
    known.set(key, rows.map((row) => row.text).join(""));
  }
  const differing: string[] = [];
  const fresh = pieces.filter(({ key, ref = "", parts }) => {
    const text = known.get(key);
    if (text === undefined) known.set(key, parts.join(""));
    else if (text !== parts.join("")) differing.push(quoted(ref));
    return text === undefined;
  });
  if (differing.length > 0) {
    notice(
      `Not stored, as this source has other text under the same ref: ${some(differing)}. Give new messages new refs.`,
    );
  }
  if (fresh.length === 0) return [];

  const threads = await Threads.after(tx, source.name);
  const { id: source_id } = tx.add("sources", source);
  for (const { key, ref = null, speaker = null, date, parts, layout } of fresh) {
    for (const text of parts) {
      const id = tx.nextId();
      const [thread, date_ms] = [threads.place(id, date?.ms ?? null), date?.ms ?? null];
      tx.add(
        "passages",
        {
          source_id,
          thread,
          key,
          ref,
          speaker,
          date: date?.text ?? null,
          date_ms,
          text,
          headings: null,
          first_line: null,
          last_line: null,
          ...layout,
          ordinal: 0,
        },
        id,
      );
    }
  }
  if (search) await hideRejected(tx, [source.name], search);
  return fresh;
}
