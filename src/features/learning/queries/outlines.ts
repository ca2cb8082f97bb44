import { byId } from "../../../base/lists.ts";
import type { View } from "../../../graph/view.ts";
import { type TopicProgress, UNSTUDIED } from "../topic.ts";

/** The little of a topic that whole-curriculum questions need. `id` is its entity's. */
export interface Outline extends Pick<TopicProgress, "mastery" | "review_count" | "due_at"> {
  id: number;
  domain: string | null;
  difficulty: number;
  started: boolean;
  misconceived: boolean;
}

/** Every topic, in creation order. */
export async function outlines(view: View, student: string): Promise<Outline[]> {
  const topics = view.open("topics").clearSelect().select(["entity_id as id", "domain", "difficulty"]);
  const progress = view.open("progress").clearSelect().select(["entity_id as id", "mastery", "review_count", "due_at"]);
  const held = view.open("misconceptions").where("student", "=", student).where("resolved_at", "is", null);
  const states = byId(await progress.where("student", "=", student).execute());
  const misconceived = new Set((await held.execute()).map((row) => row.entity_id));
  return (await topics.execute())
    .sort((a, b) => a.id - b.id)
    .map(({ id, domain, difficulty }) => {
      const { mastery, review_count, due_at } = states.get(id) ?? UNSTUDIED;
      const [started, wrong] = [states.has(id), misconceived.has(id)];
      return { id, domain, difficulty, mastery, review_count, due_at, started, misconceived: wrong };
    });
}

export function struggling(all: readonly Outline[]): Outline[] {
  return all
    .filter(({ difficulty, mastery }) => difficulty > 0.5 && mastery < 0.4)
    .sort((a, b) => b.difficulty - b.mastery - (a.difficulty - a.mastery));
}
