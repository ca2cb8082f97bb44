import { z } from "zod";

const weight = z.number().min(0).max(100).optional();

/** How much each signal of recall counts, as a multiple of its usual weight. See docs/recall.md. */
export const weightsSchema = z.strictObject({
  words: weight,
  meaning: weight,
  context: weight,
  conversation: weight,
  speaker: weight,
  time: weight,
  substance: weight,
  links: weight,
  standing: weight,
  reranker: weight,
});

export type GivenWeights = z.output<typeof weightsSchema>;
export type Weights = Required<GivenWeights>;

/** An object or, in a flag or variable, its JSON or text such as `meaning=2,links=0`. */
export const weightsSetting = z.preprocess((given) => {
  if (typeof given !== "string") return given;
  // A shell may have eaten the quotes, and the values are only numbers, so both forms are read as pairs.
  const listed = given.replace(/^\s*\{(.*)\}\s*$/s, "$1").replaceAll('"', "");
  const pairs = listed.trim() ? listed.split(",").map((pair) => pair.split(/[=:]/).map((part) => part.trim())) : [];
  return Object.fromEntries(pairs.map(([name, value]) => [name, value ? Number(value) : Number.NaN]));
}, weightsSchema);

export function allWeights(...layers: (GivenWeights | undefined)[]): Weights {
  return Object.assign(Object.fromEntries(Object.keys(weightsSchema.shape).map((name) => [name, 1])), ...layers);
}
