// What a prompt's vector says of the kind of prompt it is. Directions are particular to a model, so only the default ones
// have them. `npm run fit:prompts` writes them, a signed byte a dimension.
import type { QueryVector } from "../vectors/index.ts";
import { cosine, toUnit } from "../vectors/quantize.ts";
import fitted from "./directions.json" with { type: "json" };

interface Directions {
  ownMatter: { bias: number; scale: number; direction: string };
  concerns: { tasks: string[]; needs: string }[];
}

export const BY_MODEL: Record<string, Directions | undefined> = fitted;
const bytes = (base64: string): Uint8Array => Buffer.from(base64, "base64");

/** The log odds that a prompt depends on who sends it, unlike a question that any reference book answers. */
export function ownMatter({ model, vector }: QueryVector): number {
  const own = BY_MODEL[model]?.ownMatter;
  return own ? own.bias + own.scale * cosine(vector, bytes(own.direction)) : 0;
}

/**
 * A small model does not know that a recipe calls for an allergy, but it knows a recipe, and an allergy. This gives the
 * kind of fact that the nearest kind of task depends on, and how near that task is.
 */
export function concernOf(query: QueryVector): { needs: QueryVector; closeness: number } | undefined {
  const [nearest] = (BY_MODEL[query.model]?.concerns ?? [])
    .flatMap(({ tasks, needs }) => tasks.map((task) => ({ needs, closeness: cosine(query.vector, bytes(task)) })))
    .sort((a, b) => b.closeness - a.closeness);
  if (!nearest || nearest.closeness < query.scale.unrelated) return undefined;
  return { needs: { ...query, vector: toUnit(bytes(nearest.needs)), byWord: undefined }, closeness: nearest.closeness };
}
