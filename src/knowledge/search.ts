import { z } from "zod";
import { count } from "../base/text.ts";
import type { Fact } from "../graph/schema.ts";
import type { View } from "../graph/view.ts";
import { defineService } from "../ops/services.ts";

export const embeddingProgress = z.object({
  model: z.string(),
  embedded: z.int(),
  waiting: z.int(),
  refused: z.int().describe("Texts that the model would not take"),
  download: z.string().optional().describe("Why the model must first be downloaded, and its size"),
  problem: z.string().optional().describe("Why embedding has paused"),
});
export type EmbeddingProgress = z.output<typeof embeddingProgress>;

/** What the rules ask of the search indexes. Recall offers it. */
export interface Search {
  /** By fact id, the older current facts about the same entity that say nearly the same, closest first. */
  similar(view: View, facts: readonly Fact[]): Promise<Map<number, { id: number; text: string }[]>>;
  /**
   * For each text, the index of the one of its `others` that it paraphrases, or -1; or why the model could not say.
   * Absent if embeddings are off. Call it outside any transaction.
   */
  paraphrases?(
    project: string,
    asked: readonly { text: string; others: string[] }[],
    signal: AbortSignal,
  ): Promise<number[] | string>;
  /** By id, the names that contain any of the words, which are in lower case. */
  namesContaining(view: View, words: readonly string[]): Promise<Map<number, string>>;
  /** The ids of the passages that are indexed under all of a text's words, oldest first. */
  passagesWith(view: View, text: string): Promise<number[]>;
  /** The stems of the words that carry a text's meaning. */
  termsOf(text: string): string[];
  /** Undefined if embeddings are off. */
  progress(view: View): Promise<EmbeddingProgress | undefined>;
}

export const searchService = defineService<Search>("search");

export function describeProgress(progress: EmbeddingProgress | undefined): string {
  if (!progress) return "Embeddings: off";
  const { model, embedded, waiting, refused, download, problem } = progress;
  const counts = `${count(embedded, "item")} embedded, ${waiting} waiting${refused > 0 ? `, ${refused} refused` : ""}`;
  return `Embeddings: ${model}, ${counts}${download ? `. Not downloaded yet: ${download}` : ""}${problem ? `. Paused: ${problem}` : ""}`;
}
