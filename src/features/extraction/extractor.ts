import type { Reserve, Spent } from "../../models/usage.ts";

export const TRIPLE_TYPES = ["ENTITY_ENTITY", "ENTITY_EVENT", "EVENT_EVENT", "EMOTIONAL_CONTEXT"] as const;
export type TripleType = (typeof TRIPLE_TYPES)[number];

export const LEVELS = ["HIGH", "MEDIUM", "LOW"] as const;
export type Level = (typeof LEVELS)[number];

/** Consecutive passages of one source, with secrets redacted. */
export interface Chunk {
  title?: string;
  /** A passage's `date` is the ISO date that its "yesterday" is counted from. */
  passages: { text: string; speaker?: string; date?: string }[];
}

/** What the graph already has that the chunk is likely to speak of. */
export interface KnownNames {
  entities: { name: string; type: string }[];
  predicates: string[];
}

/** An extractor's claim. Nothing in it is trusted: the pipeline checks the quote and the dates. */
export interface Triple extends PlainTriple {
  type: TripleType;
  subjectType?: string;
  objectType?: string;
  /** The words of one passage that say it. */
  quote: string;
  confidence?: number;
  validFrom?: string;
  validUntil?: string;
}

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
  extract(chunk: Chunk, known: KnownNames, calls: Calls): Promise<Triple[]>;
  conceptualise(elements: Element[], calls: Calls): Promise<Concept[]>;
  /** One verdict for each comparison. */
  compare(comparisons: Comparison[], calls: Calls): Promise<ComparisonVerdict[]>;
}

export const BUILT_IN = "built-in extractor";
