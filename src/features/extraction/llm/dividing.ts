import { digest } from "../../../base/text.ts";
import { TooLong } from "../../../models/errors.ts";
import type { LanguageModel, Question } from "../../../models/models.ts";
import type { Calls } from "../extractor.ts";

/** A kind of question that can also be asked about less. */
export interface Divisible<Part, Item> {
  question(part: Part): Question<Item> | Promise<Question<Item>>;
  /** What makes a call the same one after a restart. */
  about(part: Part): unknown;
  /** About the longest reply to expect. */
  replyTokens(part: Part): number;
  /** Empty for a part that cannot be divided. */
  halves(part: Part): Part[];
  /** What of a cut-off reply stands, and what is still to be asked. Undefined if that would be the whole part again. */
  resume(part: Part, complete: Item[]): { kept: Item[]; rest: Part[] } | undefined;
}

export interface Answered<Part, Item> {
  part: Part;
  items: Item[];
}

/**
 * Asks about a part, in as many calls as its length needs. That a part was too long is kept like any other answer, so a
 * later attempt divides it in the same way, and pays for none of it again.
 */
export async function askInParts<Part, Item>(
  model: LanguageModel,
  calls: Calls,
  task: Divisible<Part, Item>,
  part: Part,
): Promise<Answered<Part, Item>[]> {
  const question = await task.question(part);
  const halves = task.halves(part);
  const request = `${question.list}:${digest(JSON.stringify([model.id, task.about(part)]))}`;
  const outcome = calls.once(request, async (spent, reserve): Promise<{ items: Item[]; whole: boolean }> => {
    if (halves.length > 0 && !(await model.fits(question, task.replyTokens(part)))) return { items: [], whole: false };
    try {
      return { items: await model.ask(question, spent, calls.signal, reserve), whole: true };
    } catch (error) {
      if (!(error instanceof TooLong)) throw error;
      // A model that overruns its reply on the least that can be asked is repeating itself.
      if (halves.length > 0 || error.complete.length > 0) return { items: error.complete, whole: halves.length === 0 };
      throw error;
    }
  });
  const answer = await outcome.catch(async (error: unknown) => {
    // The failure may have shown how small the context is, and the question may now come with less beside it.
    if (error instanceof TooLong && (await task.question(part)).input.length < question.input.length) return undefined;
    throw error;
  });
  if (!answer) return askInParts(model, calls, task, part);
  if (answer.whole) return [{ part, items: answer.items }];
  const { kept, rest } = task.resume(part, answer.items) ?? { kept: [], rest: halves };
  const answers = [{ part, items: kept }];
  for (const smaller of rest) answers.push(...(await askInParts(model, calls, task, smaller)));
  return answers;
}

/** A reply for which it is worth showing less of what is known. */
const FAIR_REPLY = 1000;

/** The question with as much of what is known as leaves room for a reply. `some` keeps the head of a list. */
export async function leavingRoom<Item>(
  model: LanguageModel,
  question: (some: <Entry>(list?: Entry[]) => Entry[]) => Question<Item>,
): Promise<Question<Item>> {
  const showing = (share: number): Question<Item> => question((list = []) => list.slice(0, list.length * share));
  const bare = showing(0);
  for (const share of [1, 1 / 2, 1 / 4, 1 / 8]) {
    if (await model.fits(showing(share), FAIR_REPLY)) return showing(share);
  }
  return (await model.fits(bare, FAIR_REPLY)) ? bare : showing(1);
}

/** For a numbered list, each item of whose reply settles the entries that `settles` gives. */
export function byEntries<Entry, Item>(
  tokensEach: number,
  settles: (item: Item) => number[],
): Omit<Divisible<Entry[], Item>, "question" | "about"> {
  return {
    replyTokens: (entries) => entries.length * tokensEach,
    halves: (entries) =>
      entries.length > 1 ? [entries.slice(0, entries.length >> 1), entries.slice(entries.length >> 1)] : [],
    resume(entries, complete) {
      const settled = new Set(complete.flatMap(settles));
      const open = entries.filter((_, at) => !settled.has(at));
      return open.length < entries.length ? { kept: complete, rest: open.length > 0 ? [open] : [] } : undefined;
    },
  };
}
