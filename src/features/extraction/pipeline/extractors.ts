import type { Runtime } from "../../../ops/invoke.ts";
import { BUILT_IN, type Extractor } from "../extractor.ts";

/** The extractor that this process gives new work to. */
export function extractorName({ models }: Runtime): string {
  return models.language?.id ?? BUILT_IN;
}

export async function loadExtractor({ models, settings }: Runtime, byModel: boolean): Promise<Extractor> {
  if (byModel && models.language) {
    return (await import("../llm/index.ts")).llmExtractor(models.language, settings.extractionMethod);
  }
  return (await import("../built-in/index.ts")).builtInExtractor;
}
