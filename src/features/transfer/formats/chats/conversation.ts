import { z } from "zod";
import { tryParseTime } from "../../../../base/time.ts";
import { orNothing } from "../../../../ops/fields.ts";

export interface Message {
  ref: string;
  speaker: string;
  text: string;
  date?: string;
}

export interface Conversation {
  /** The same in every export of the account. */
  source: string;
  title?: string;
  date?: string;
  messages: Message[];
}

export const USER = "User";
export const text = orNothing(z.string());

/** In the singular and the plural. */
export const OMISSIONS = {
  media: ["image, recording or file", "images, recordings or files"],
  tool: ["tool call or result", "tool calls or results"],
  reasoning: ["reasoning step", "reasoning steps"],
  hidden: ["system or hidden message", "system or hidden messages"],
  branch: ["message on an abandoned branch", "messages on abandoned branches"],
  unknown: ["part of an unknown kind", "parts of unknown kinds"],
  empty: ["conversation without text", "conversations without text"],
} as const;
export type Omission = keyof typeof OMISSIONS;

/** Counts what an export holds and Cairn does not keep. */
export type LeaveOut = (what: Omission, times?: number) => void;

const YEAR_10000_MS = Date.UTC(10000, 0);
/** As seconds this is the year 5138, and as milliseconds 1973. */
const LEAST_MS = 1e11;

/** Unix time or ISO 8601, as milliseconds. */
export const time = orNothing(z.union([z.number(), z.string()])).transform((given) => {
  const ms = typeof given === "string" ? tryParseTime(given) : given && given * (given < LEAST_MS ? 1000 : 1);
  return ms && ms > 0 && ms < YEAR_10000_MS ? ms : undefined;
});

export function dateText(ms: number | undefined): string | undefined {
  return ms === undefined ? undefined : new Date(ms).toISOString().replace(/\.\d+Z$/, "Z");
}

export function paragraphs(parts: readonly (string | undefined)[]): string {
  return parts.filter((part) => part?.trim()).join("\n\n");
}

/** The nodes from the first down to `leaf`. Parents that form a circle are visited once. */
export function branchTo<Node>(leaf: Node | undefined, parentOf: (node: Node) => Node | undefined): Node[] {
  const branch = new Set<Node>();
  for (let node = leaf; node !== undefined && !branch.has(node); node = parentOf(node)) branch.add(node);
  return [...branch].reverse();
}
