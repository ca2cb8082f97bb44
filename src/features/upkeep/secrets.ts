import { masked, maskedData } from "../../base/secrets.ts";
import { shellWord } from "../../base/text.ts";
import type { Fact } from "../../graph/schema.ts";
import type { IdKind, View } from "../../graph/view.ts";
import { type Finding, type Rows, revising } from "./finding.ts";

function holdsSecret(texts: (string | null)[], json: (string | null)[] = []): boolean {
  const data = [...texts, ...json.map((text) => JSON.parse(text ?? "null"))];
  return maskedData(data) !== data;
}

/** Keys and passwords that were stored exactly. Keeping a fact does not settle this. */
export function examineSecrets(view: View, { entities, facts, passages }: Rows): Finding[] {
  function found(kind: IdKind, at: number, what: string): Pick<Finding, "kind" | "at" | "reason"> {
    const erase = `cairn erase ${view.publicId(kind, at)} --project ${shellWord(view.project.name)}`;
    const reason = `${what} holds a key or password. Reads mask it, but the database and exports have it until: ${erase}`;
    return { kind: "secret", at, reason };
  }
  return [
    ...entities
      .filter(({ name, tags, properties }) => holdsSecret([name], [tags, properties]))
      .map((entity) => ({ ...found("entity", entity.id, "An entity"), entities: [entity] })),
    ...facts
      .filter(({ text, source, properties, metadata }) => holdsSecret([text, source], [properties, metadata]))
      .map((fact) => ({ ...found("fact", fact.id, "A fact"), facts: [fact], fix: redacting(view, fact) })),
    ...passages
      .filter(({ text }) => holdsSecret([text]))
      .map((passage) => ({ ...found("passage", passage.id, "A passage"), passages: [passage] })),
  ];
}

function redacting(view: View, fact: Fact): Finding["fix"] {
  const { id, text } = fact;
  if (text === null || masked(text) === text) return undefined;
  return revising("Redact it", { action: "correct", id: view.publicId("fact", id), text: masked(text) }, fact);
}
