// Facts and passages as the lines of a frame.

import { masked } from "../base/secrets.ts";
import { excerpt } from "../base/text.ts";
import { iso, onClock } from "../base/time.ts";
import { outdatedNote, periodDetails, RELAYED, type ShownFact } from "./facts/present.ts";
import { itemText, type Line, type Note } from "./frame.ts";
import { type Layout, layoutNote } from "./sources/headings.ts";
import { QUOTE_GONE } from "./sources/lost-quotes.ts";

/** So that one long text does not take the room of all the others. */
const LONGEST_TEXT = 500;

/** `project` is set if it comes from another than the one asked. */
export type FramedFact = Pick<ShownFact, "id" | "about"> & Partial<ShownFact> & { project?: string; tags?: string[] };

export interface FramedPassage extends Layout {
  id: string;
  text: string;
  source?: string;
  speaker?: string;
  date?: string;
  /** When it was stored, in milliseconds. It is shown in place of a date that the passage lacks. */
  stored?: number;
  project?: string;
}

interface LineOptions {
  /** More for the brackets. */
  notes?: Note[];
  /** In characters. */
  longest?: number;
}

export function framedFact(fact: FramedFact, { notes = [], longest = LONGEST_TEXT }: LineOptions = {}): Line {
  const { id, about, text, relation, to, standing, rule, tags = [], outdatedBy, project } = fact;
  const said = (most: number): string =>
    relation === undefined ? `${about}: ${excerpt(text ?? "", most)}` : `${about} -${relation}-> ${to}`;
  const marks = [
    rule ? [standing, "rule"].filter(Boolean).join(" ") : standing !== "unreviewed" && standing,
    ...notes,
    tags.map((tag) => `#${tag}`).join(" "),
    ...periodDetails(fact),
    outdatedNote(outdatedBy),
    fact.quoteGone && QUOTE_GONE,
    fact.relayed && RELAYED,
    project && `project ${project}`,
  ];
  return {
    key: [id, masked(said(LONGEST_TEXT)), fact.validFrom, fact.validUntil, outdatedBy].join("\n"),
    text: itemText(id, marks, said(longest)),
  };
}

export function framedPassage(passage: FramedPassage, { notes = [], longest = LONGEST_TEXT }: LineOptions = {}): Line {
  const { id, text, source, speaker, date, stored, project } = passage;
  const marks = [
    ...notes,
    source && `source ${source}`,
    layoutNote(passage),
    date?.slice(0, 10) ?? (stored !== undefined && `stored ${iso(onClock(stored)).slice(0, 16).replace("T", " ")}`),
    project && `project ${project}`,
  ];
  return {
    key: [id, excerpt(text, LONGEST_TEXT)].join("\n"),
    text: itemText(id, marks, `${speaker ? `${speaker}: ` : ""}${excerpt(text, longest)}`),
  };
}
