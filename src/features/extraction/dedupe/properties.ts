import type { Fact } from "../../../graph/schema.ts";

/** What extraction keeps with a fact. Other writers may have put anything under the same names. */
export function propertiesOf({
  properties,
}: Fact): Partial<Record<"tripleType" | "confidence" | "sourceDate" | "relayed", unknown>> {
  return JSON.parse(properties ?? "{}");
}
