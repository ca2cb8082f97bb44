// A task is an entity of type task. Its tags say whether it is finished, and when it is due.
import { sql } from "kysely";
import { invalid } from "../base/errors.ts";
import { groupBy, idsOf } from "../base/lists.ts";
import { onClock, parseTime, tryParseTime, writtenOnClock } from "../base/time.ts";
import { tagsOf } from "../graph/entities.ts";
import { endOf } from "../graph/facts.ts";
import { isKeptRule, isProtected } from "../graph/rules.ts";
import type { Entity, Fact } from "../graph/schema.ts";
import type { Rows, View } from "../graph/view.ts";

export const TASK = "task";
export const DONE = "done";
const DUE = "due:";

export const isTask = ({ type }: { type?: string }): boolean => type?.toLowerCase() === TASK;
const isDoneTag = (tag: string): boolean => tag.toLowerCase() === DONE;
export const isFinishedTask = (entity: Entity): boolean => isTask(entity) && tagsOf(entity).some(isDoneTag);
const isDueTag = (tag: string): boolean => tag.startsWith(DUE) && tryParseTime(tag.slice(DUE.length)) !== undefined;

/** With one of these a task is open even if none of its facts holds. */
const isOpenTag = (tag: string): boolean => /^(?:todo|doing|blocked)$/i.test(tag) || isDueTag(tag);

/**
 * A task's tags, to give with it or with one of its facts. Any agent can tag, so a pinned fact has only those that tell
 * the task's state, and a kept rule none.
 */
export function taskTags(entity: Entity, fact?: Fact): string[] | undefined {
  if (!isTask(entity) || (fact && isKeptRule(fact))) return undefined;
  return tagsOf(entity).filter((tag) => !fact || !isProtected(fact) || isOpenTag(tag) || isDoneTag(tag));
}

/** The item, with its due date among its tags. */
export function withDueTag<Item extends { type?: string; tags?: string[]; due?: string }>(
  item: Item,
  path: string,
): Item {
  if (!item.due) return item;
  if (!isTask(item)) {
    throw invalid(
      `Nothing was stored: ${path} has a due date, but not the type task.`,
      'Name the task itself in about, and give type "task". For the date of an event, use validFrom.',
    );
  }
  return { ...item, tags: [...(item.tags ?? []), DUE + parseTime(item.due.trim(), `${path}.due`).text] };
}

/** An entity's tags, without a due date that one of the `added` tags takes the place of. */
export function withoutMovedDue(entity: Entity, added: readonly string[]): Pick<Entity, "tags"> {
  if (!isTask(entity) || !added.some(isDueTag)) return entity;
  return { tags: JSON.stringify(tagsOf(entity).filter((tag) => !isDueTag(tag) || added.includes(tag))) };
}

export const dueOf = (task: Entity): string | undefined => tagsOf(task).findLast(isDueTag)?.slice(DUE.length);

/** When a task becomes overdue, on the user's clock. A year, a month or a day lasts to its end. */
export function deadlineOf(task: Entity): number {
  const text = dueOf(task);
  if (text === undefined) return Number.MAX_SAFE_INTEGER;
  const due = parseTime(text, "due");
  if (text.includes(":")) return writtenOnClock(due);
  const [year = 0, month, day] = text.split("-").map(Number);
  return month && day ? Date.UTC(year, month - 1, day + 1) : Date.UTC(year, month ?? 12);
}

export const isOverdue = (task: Entity, now: number): boolean => deadlineOf(task) <= onClock(now);

export const allTasks = (view: View): Rows<"entities"> =>
  view.open("entities").where(sql<boolean>`lower(type) = 'task'`).where("hidden", "=", 0);

/** Those without the tag `done`. With that of `allTasks`, the condition is that of the index `entities_open_tasks`. */
export const unfinishedTasks = (view: View): Rows<"entities"> =>
  allTasks(view).where(sql<boolean>`lower(tags) not like '%"done"%'`);

export interface TaskState {
  task: Entity;
  /** Its newest statement, or else its newest relation. */
  latest?: Fact;
  /** Its facts have all ended, and no tag keeps it open. */
  hasLapsed: boolean;
  isOpen: boolean;
}

/** How each task stands, going by those of the unended `facts` that are no rules. */
export async function statesOf(view: View, tasks: Entity[], facts: Rows<"facts">): Promise<TaskState[]> {
  if (tasks.length === 0) return [];
  const rows = await facts.where("rule", "=", 0).where("subject_id", "in", idsOf(tasks)).execute();
  const own = groupBy(rows, (fact) => fact.subject_id);
  const silent = idsOf(tasks).filter((id) => !own.has(id));
  const ended = (await view.find("facts", "subject_id", silent)).filter((fact) => endOf(fact) <= view.now);
  const lapsed = new Set(ended.map((fact) => fact.subject_id));
  return tasks.map((task) => {
    const latest = own.get(task.id)?.sort((a, b) => Number(!a.text) - Number(!b.text) || b.id - a.id)[0];
    const hasLapsed = lapsed.has(task.id) && !tagsOf(task).some(isOpenTag);
    return { task, latest, hasLapsed, isOpen: !hasLapsed && !isFinishedTask(task) };
  });
}

/** The change of tags that finishes an open task, or reopens a finished one. */
export function tagsToToggle({ task, isOpen, hasLapsed }: TaskState): Record<"addTags" | "removeTags", string[]> {
  if (isOpen) return { addTags: [DONE], removeTags: [] };
  return { addTags: hasLapsed ? ["todo"] : [], removeTags: tagsOf(task).filter(isDoneTag) };
}
