// A to-do filed under its owner or project would lose its date, or make all that is known of them end with the task.
import { invalid } from "../../base/errors.ts";
import { distinct, idsOf } from "../../base/lists.ts";
import { quoted } from "../../base/text.ts";
import { DEFAULT_TYPE, Names, nameKey } from "../../graph/entities.ts";
import type { View } from "../../graph/view.ts";
import { isSelfName } from "../../knowledge/entities/me.ts";
import type { Item } from "../../knowledge/facts/place.ts";
import { isTask } from "../../knowledge/tasks.ts";
import type { OpContext } from "../../ops/define.ts";

/** Refuses a due date for what is no task. Without one, the item is stored as an ordinary fact. */
export async function withoutMisnamedTasks(
  view: View,
  items: (Item & { due?: string })[],
  notice: OpContext["notice"],
): Promise<Item[]> {
  const wanted = distinct(items.filter(isTask).map(({ about }) => about));
  if (wanted.length === 0) return items;
  const names = await Names.load(view, wanted);
  const untyped = wanted.flatMap((name) => names.resolve(name) ?? []).filter(({ type }) => type === DEFAULT_TYPE);
  const described = new Set((await view.find("facts", "subject_id", idsOf(untyped))).map((fact) => fact.subject_id));
  const types = new Map(items.toReversed().flatMap(({ about, type }) => (type ? [[nameKey(about), type]] : [])));

  return items.map((item) => {
    if (!isTask(item)) return item;
    const { about, due, path } = item;
    const entity = names.resolve(about);
    const isTyped = entity !== undefined && entity.type !== DEFAULT_TYPE;
    const isOther = isTyped
      ? !isTask(entity)
      : isSelfName(about) || !isTask({ type: types.get(nameKey(about)) }) || (due && described.has(entity?.id ?? 0));
    if (!isOther) return item;
    const fix = `Name the task itself in about, such as "Renew the domain". Only if ${quoted(about)} is the task, retype it with revise.`;
    if (due) throw invalid(`Nothing was stored: ${path} has a due date, but ${quoted(about)} is not a task.`, fix);
    notice(`${path} is stored as an ordinary fact, as ${quoted(about)} is not a task. ${fix}`);
    return { ...item, type: !entity && isSelfName(about) ? "person" : undefined };
  });
}
