import { idsOf } from "../../../base/lists.ts";
import { count } from "../../../base/text.ts";
import { factsTouching, holdsAt } from "../../../graph/facts.ts";
import type { Entity, Fact } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import type { OpContext } from "../../../ops/define.ts";
import { pagesAfter } from "../streams.ts";
import type { Exported } from "./format.ts";

const BATCH = 1000;

/** Entities in creation order, a batch at a time. Placeholders are among them. */
export function entityPages(view: View, size = BATCH): AsyncGenerator<Entity[]> {
  const query = view.open("entities").orderBy("position").limit(size);
  return pagesAfter<Entity>((last) => query.where("position", ">", last?.position ?? 0).execute());
}

/** Relations in creation order, a batch at a time, ended ones included. */
export function relationPages(view: View): AsyncGenerator<Fact[]> {
  const query = view.open("facts").where("text", "is", null).orderBy("id").limit(BATCH);
  return pagesAfter<Fact>((last) => query.where("id", ">", last?.id ?? 0).execute());
}

export async function observationsAbout(view: View, entities: readonly Entity[]): Promise<Fact[]> {
  if (entities.length === 0) return [];
  return view.open("facts").where("subject_id", "in", idsOf(entities)).where("text", "is not", null).execute();
}

/** How a drawing format writes its parts. */
interface Drawing {
  opening: string;
  nodes(entities: Entity[], view: View): string[] | Promise<string[]>;
  edge(link: Fact): string;
  closing: string;
}

/** Writes the graph as it holds now: every node, then every edge. The missing end of a relation is a node too. */
export async function draw(
  view: View,
  { output, notice }: Pick<OpContext, "output" | "notice">,
  drawing: Drawing,
): Promise<Exported> {
  const written = { entities: 0, relations: 0 };
  let omitted = 0;
  const current = (facts: Fact[]): Fact[] => facts.filter((fact) => holdsAt(fact, view.now));
  await output(drawing.opening);
  for await (const page of entityPages(view)) {
    const dangling = current(await factsTouching(view, idsOf(page.filter(({ hidden }) => hidden))));
    const ends = new Set(dangling.flatMap((fact) => [fact.subject_id, fact.object_id]));
    await output(
      (
        await drawing.nodes(
          page.filter(({ id, hidden }) => !hidden || ends.has(id)),
          view,
        )
      ).join(""),
    );
    written.entities += page.filter(({ hidden }) => !hidden).length;
  }
  for await (const page of relationPages(view)) {
    const links = current(page);
    await output(links.map(drawing.edge).join(""));
    written.relations += links.length;
    omitted += page.length - links.length;
  }
  await output(drawing.closing);
  if (omitted > 0) notice(`Left out ${count(omitted, "ended or future relation")}. The csv format keeps them.`);
  return written;
}
