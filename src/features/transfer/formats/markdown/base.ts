import { z } from "zod";
import { digest } from "../../../../base/text.ts";
import type { Claim, Period } from "../../../../graph/facts.ts";
import type { Entity } from "../../../../graph/schema.ts";
import type { FactLine } from "./fact-line.ts";
import { linkKey, stemOf } from "./file-names.ts";
import type { Note } from "./note.ts";

/** A line and its fact: a digest of each as it was when they were matched. */
export type BaseLine = [mark: string, fact: number, written: string, stored: string];

/**
 * A note and its entity when they last agreed, at an export or an import. Comparing each with this tells who changed what.
 * It holds digests and never text, so that erase has nothing to find here.
 */
export const baseSchema = z.object({
  /** The note's `cairn-id`, or a stand-in for a note made by hand. */
  key: z.string(),
  /** 0 once the note's deletion has been imported. */
  entity: z.int(),
  file: z.string(),
  /** Of the whole text. Empty while some edit in it is not applied. */
  hash: z.string(),
  /** The project's counter when the note was written. */
  at: z.int(),
  /** The file's stem, the name that the note declares, and the stored one. */
  name: z.tuple([z.string(), z.string(), z.string()]),
  /** As written, and as stored. */
  type: z.tuple([z.string(), z.string()]),
  tags: z.array(z.string()),
  aliases: z.array(z.string()),
  lines: z.array(z.tuple([z.string(), z.int(), z.string(), z.string()])),
});
export type Base = z.output<typeof baseSchema>;

export const print = (value: unknown): string => digest(JSON.stringify(value ?? null), 8);
export const hashOf = (text: string): string => digest(text, 12);
export const filePrint = (path: string): string => digest(path.normalize("NFC"), 12);

export function writtenPrint({ text, predicate, link, from, until }: FactLine): string {
  return print([text, predicate, link && linkKey(link), from, until]);
}

export function storedPrint(fact: Claim & Period): string {
  return print([fact.text, fact.predicate, fact.object_id, fact.valid_from_ms, fact.valid_until_ms]);
}

/** The part of a base that a note and an entity which agree determine. */
export function agreed(path: string, note: Note, entity: Entity): Omit<Base, "key" | "hash" | "at" | "lines"> {
  return {
    entity: entity.id,
    file: filePrint(path),
    name: [print(stemOf(path)), print(note.name), print(entity.name)],
    type: [print(note.type), print(entity.type)],
    tags: (note.tags ?? []).map(print),
    aliases: (note.aliases ?? []).map(print),
  };
}
