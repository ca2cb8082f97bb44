import { CairnError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import type { Fact } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";

export async function requireFact(view: View, id: string): Promise<Fact> {
  const [fact] = await view.find("facts", "id", [view.parseId("fact", id) ?? 0]);
  if (fact) return fact;
  throw new CairnError("unknown_fact", {
    kind: "not_found",
    message: `There is no fact ${quoted(id)} in project ${quoted(view.project.name)}. Nothing was changed.`,
    fix: "Use an id as recall or open gives it.",
    details: { id },
  });
}
