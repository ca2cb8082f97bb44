import { z } from "zod";
import { indent } from "../../../base/text.ts";
import { tagsOf } from "../../../graph/entities.ts";
import type { View } from "../../../graph/view.ts";
import { showFacts } from "../../../knowledge/facts/present.ts";
import { KINDS } from "../indexes/tables.ts";
import type { Hit } from "../ranking/filter.ts";
import { longBodies, startOfBody } from "./bodies.ts";

export const resultSchema = z.object({
  id: z.string(),
  kind: z.enum(KINDS),
  text: z.string(),
  about: z.string().optional(),
  relation: z.string().optional(),
  to: z.string().optional(),
  speaker: z.string().optional(),
  title: z.string().optional(),
  source: z.string().optional(),
  ref: z.string().optional(),
  date: z.string().optional().describe("When a passage was written, or a fact began to hold"),
  project: z.string().optional().describe("Set if it comes from another project; pass it when using the id"),
  why: z.string(),
});

export type Result = z.output<typeof resultSchema>;

export async function showResults(view: View, found: readonly Hit[]): Promise<Result[]> {
  const facts = found.flatMap(({ document }) => (document.kind === "fact" ? document : []));
  const ends = facts.flatMap(({ entity, object }) => (object ? [entity, object] : entity));
  const shownFacts = new Map(
    (
      await showFacts(
        view,
        facts.map(({ fact }) => fact),
        ends,
      )
    ).map((fact) => [fact.id, fact]),
  );
  const bodies = await longBodies(view, facts);

  return found.map(({ document, why }): Result => {
    const { kind } = document;
    const id = view.publicId(kind, document.id);
    if (kind === "passage") {
      const { passage, shown, source, title } = document;
      const { speaker, ref, date } = passage;
      return {
        id,
        kind,
        text: shown,
        speaker: speaker ?? undefined,
        title,
        source,
        ref: ref ?? undefined,
        date: date ?? undefined,
        why,
      };
    }
    const { name, type } = document.entity;
    if (kind === "entity") {
      const text = [`${name} (${type})`, ...tagsOf(document.entity).map((tag) => `#${tag}`)].join(" ");
      return { id, kind, text, about: name, why };
    }
    const { text, relation, to, source, ref, validFrom } = shownFacts.get(id) ?? {};
    return {
      id,
      kind,
      text: bodies.has(document.id) ? startOfBody(document.text) : (text ?? `${name} ${relation} ${to}`),
      about: name,
      relation,
      to,
      source,
      ref,
      date: validFrom,
      why,
    };
  });
}

export function resultLine({
  id,
  kind,
  text,
  about,
  relation,
  speaker,
  title,
  source,
  ref,
  date,
  project,
  why,
}: Result): string {
  const lead = kind === "fact" && relation === undefined ? about : speaker;
  const details = [
    project && `project ${project}`,
    source && [`source ${source}`, ref, title && JSON.stringify(title)].filter(Boolean).join(" "),
    date && (kind === "fact" ? `from ${date}` : date),
    why,
  ];
  return indent(`[${id}] ${lead ? `${lead}: ` : ""}${text} (${details.filter(Boolean).join("; ")})`);
}
