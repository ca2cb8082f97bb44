import { invalid } from "../../base/errors.ts";
import { mapPaced } from "../../base/pace.ts";
import { redactPaced, redactSecrets } from "../../base/secrets.ts";
import { digest } from "../../base/text.ts";
import { type Moment, optionalTime } from "../../base/time.ts";
import type { Passage } from "../../graph/schema.ts";
import { type Metadata, storedMetadata } from "../metadata.ts";
import { cutToSize, type DocumentPart, splitDocument } from "./split.ts";

/** A document or a conversation, as a caller gives it. */
export interface SourceInput {
  source: string;
  title?: string;
  date?: string;
  text?: string;
  messages?: { ref?: string; speaker: string; text: string; date?: string }[];
  /** The `text` is its source's new version. Otherwise it is added to it, as messages always are. */
  replace?: boolean;
  /** The machine and file that it was read from. */
  place?: string;
  /** Without it, the source keeps what it has. */
  metadata?: Metadata;
  /** Set by `inInstalments`. */
  instalment?: Instalment;
}

/** A stretch of a document that was redacted, cut and keyed as a whole. */
interface Instalment {
  parts: (DocumentPart & { key: string })[];
  /** How many passages come before it. */
  from: number;
  /** On the last, the keys of the whole document. */
  all?: string[];
}

/** A message or a paragraph: what is either new or known, as a whole. */
export interface Piece {
  key: string;
  ref?: string;
  speaker?: string;
  date?: Moment;
  parts: string[];
  layout?: Pick<Passage, "headings" | "first_line" | "last_line">;
}

export interface PreparedSource extends Pick<SourceInput, "replace" | "instalment"> {
  name: string;
  title: string | null;
  digest: string;
  place: string | null;
  /** Undefined if none was given, and null if it was empty. */
  metadata?: string | null;
  pieces: Piece[];
  isDocument: boolean;
  /** With no pieces, the source stays, empty. Otherwise it goes. */
  mayBeEmpty?: boolean;
  /** One short message can recur by chance; a document or a conversation cannot. */
  distinctive: boolean;
  /** How many were redacted. */
  secrets: number;
}

export async function prepareSource(given: SourceInput): Promise<PreparedSource> {
  const { source, title, date, text, messages, replace, place, instalment } = given;
  if ((text === undefined) === (messages === undefined)) {
    throw invalid("Nothing was stored: ingest needs either text or messages.", "Give exactly one of the two.");
  }
  const document = await redactPaced(instalment ? "" : (text ?? ""));
  let secrets = document.found;
  const redact = (raw: string): string => {
    const redacted = redactSecrets(raw);
    secrets += redacted.found;
    return redacted.text;
  };
  const written = optionalTime(date, "date");
  const { pieces, contents } = await keyed(
    source,
    messages
      ? await mapPaced(messages, (message, index) => ({
          ref: message.ref,
          speaker: message.speaker,
          date: optionalTime(message.date, `messages[${index}].date`) ?? written,
          parts: cutToSize(redact(message.text)),
        }))
      : (instalment?.parts ?? (await splitDocument(document.text))).map((part) => pieceOf(part, written)),
  );
  const heading = title ? redact(title) : null;
  return {
    name: source,
    title: heading,
    place: place ?? null,
    metadata: given.metadata && storedMetadata(given.metadata),
    replace,
    instalment,
    digest: digest(JSON.stringify([heading, written?.ms, contents])),
    pieces: pieces
      .map((piece, index) => ({ ...piece, key: instalment?.parts[index]?.key ?? piece.key }))
      .filter(({ parts }) => parts.length > 0),
    isDocument: !messages,
    distinctive: !messages || messages.length > 1,
    secrets,
  };
}

function pieceOf({ text, headings, firstLine, lastLine }: DocumentPart, date?: Moment): Omit<Piece, "key"> {
  const above = headings.length > 0 ? JSON.stringify(headings) : null;
  return { date, parts: [text], layout: { headings: above, first_line: firstLine, last_line: lastLine } };
}

/** Without a ref, a piece is known by what it says and how often that has been said, so a second "ok" is kept. */
export async function keyed(
  source: string,
  unkeyed: Omit<Piece, "key">[],
): Promise<{ pieces: Piece[]; contents: string[] }> {
  const said = new Map<string, number>();
  const contents = await mapPaced(unkeyed, ({ speaker, date, parts }) =>
    digest(JSON.stringify([speaker, speaker === undefined ? null : date?.ms, parts])),
  );
  const pieces = await mapPaced(unkeyed, (piece, index): Piece => {
    const content = contents[index] ?? "";
    said.set(content, (said.get(content) ?? 0) + 1);
    return { ...piece, key: digest(JSON.stringify([source, piece.ref || [content, said.get(content)]])) };
  });
  return { pieces, contents };
}

/** A redacted document as deliveries of about `length` characters, which together store what it would whole. */
export async function* inInstalments(
  source: string,
  text: string,
  length: number,
): AsyncGenerator<Pick<SourceInput, "text" | "instalment">> {
  const parts = await splitDocument(text);
  const keys = (
    await keyed(
      source,
      parts.map((part) => pieceOf(part)),
    )
  ).pieces.map(({ key }) => key);
  let [from, taken] = [0, 0];
  for (const [index, part] of parts.entries()) {
    taken += part.text.length;
    const isLast = index === parts.length - 1;
    if (taken < length && !isLast) continue;
    const own = parts.slice(from, index + 1).map((one, n) => ({ ...one, key: keys[from + n] ?? "" }));
    yield {
      text: own.map((one) => one.text).join("\n\n"),
      instalment: { parts: own, from, all: isLast ? keys : undefined },
    };
    [from, taken] = [index + 1, 0];
  }
}
