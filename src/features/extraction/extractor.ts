import { isSelfWord } from "../../knowledge/entities/self-words.ts";
import type { Reserve, Spent } from "../../models/usage.ts";

export const TRIPLE_TYPES = ["ENTITY_ENTITY", "ENTITY_EVENT", "EVENT_EVENT", "EMOTIONAL_CONTEXT"] as const;
export type TripleType = (typeof TRIPLE_TYPES)[number];

export const LEVELS = ["HIGH", "MEDIUM", "LOW"] as const;
export type Level = (typeof LEVELS)[number];

/** Consecutive passages of one source, with secrets redacted. */
export interface Chunk {
  title?: string;
  /** A passage's `date` is the ISO date that its "yesterday" is counted from. */
  passages: { text: string; speaker?: string; date?: string; headings?: string[] }[];
  /** For part of a chunk: the words that led up to it, which another call reads. */
  before?: string;
}

/** What to allow for a model's reply to a text that is dense with facts. */
export const REPLY_TOKENS_PER_BYTE = 1.2;

/** What the graph already has that the chunk is likely to speak of. */
export interface KnownNames {
  entities: { name: string; type: string }[];
  predicates: string[];
}

/** All that an extractor is shown beside a chunk. */
export interface Known extends KnownNames {
  /** Current facts that bear on the chunk, by their public ids. Only these can be said to have ended. */
  facts?: { id: string; text: string }[];
  /** The names of the entity that "User" means. */
  user?: string[];
  /** The run is a profile's, which has no place for statements and keeps names exact. */
  exact?: boolean;
}

/** What an extractor answers. Nothing in it is trusted: the pipeline checks the quote and the dates. */
export type Finding = Triple | Statement | Ending;

interface Quoted {
  /** The words of one passage that say it. */
  quote: string;
  confidence?: number;
  validFrom?: string;
  validUntil?: string;
}

export interface Triple extends PlainTriple, Quoted {
  type: TripleType;
  subjectType?: string;
  objectType?: string;
}

/** What no triple can hold: a quantity, a negation, a decision with its reason, a task. It becomes a text fact. */
export interface Statement extends Quoted {
  type: "STATEMENT";
  /** A task has the type `task` and, like an event, a name of the extractor's own. */
  subject: string;
  subjectType?: string;
  text: string;
  /** Of a task. */
  due?: string;
}

/** A fact that was shown, and that stopped holding at `validUntil`, or else by the passage's date. */
export interface Ending extends Quoted {
  type: "ENDED";
  id: string;
}

export const isTriple = (finding: Finding): finding is Triple => "predicate" in finding;

/** Something to find concepts for. `context` holds a statement or two that fix its sense. */
export interface Element {
  name: string;
  role: "entity" | "event" | "predicate";
  type?: string;
  context: string[];
}

export interface Concept {
  /** An index into the elements that were asked about. */
  element: number;
  concept: string;
  level: Level;
  confidence?: number;
}

/** Some of the labels that the project has at each level. */
export type ConceptsInUse = Record<Level, string[]>;

export interface PlainTriple {
  subject: string;
  /** In lower snake case, such as `works_at`. */
  predicate: string;
  object: string;
}

/** A new statement, and stored ones that it may repeat or contradict. */
export interface Comparison {
  fresh: PlainTriple;
  stored: PlainTriple[];
}

/** Indexes into a comparison's `stored`. Advice only: the pipeline's own rules decide what ends or merges. */
export interface ComparisonVerdict {
  repeats: number[];
  contradicts: number[];
}

/** How an extractor makes a paid call. */
export interface Calls {
  signal: AbortSignal;
  /**
   * Runs `ask` unless this run has already finished a call with the same `request`, and keeps its answer, which must be
   * JSON. What `ask` passes to `spent` is recorded even if it then throws. `reserve` keeps the spending cap.
   */
  once<Answer>(request: string, ask: (spent: Spent, reserve: Reserve) => Promise<Answer>): Promise<Answer>;
}

export interface Extractor {
  /** Named as the writer of what it finds. */
  name: string;
  extract(chunk: Chunk, known: Known, calls: Calls): Promise<Finding[]>;
  conceptualise(elements: Element[], calls: Calls, inUse?: ConceptsInUse): Promise<Concept[]>;
  /** One verdict for each comparison. */
  compare(comparisons: Comparison[], calls: Calls): Promise<ComparisonVerdict[]>;
}

export const BUILT_IN = "built-in extractor";
/** The journal names the agent itself. */
export const CALLER = "calling agent";

/** Whether a passage's speaker is the person whose memory this is. */
export const isUser = (speaker = ""): boolean => isSelfWord(speaker.toLowerCase()) || /^human$/i.test(speaker);

/** Whether it is an assistant or a tool, which may be guessing or repeating what Cairn told it. */
export const isRelay = (speaker = ""): boolean =>
  /^\s*(?:assistant|ai|bot|model|tool|function|cairn|claude|chatgpt|gpt|gemini|copilot)\b/i.test(speaker);
