import { distinct, groupBy, sum } from "../../base/lists.ts";
import { count, squeeze } from "../../base/text.ts";
import { changesById, reversalOf, rootOf, withAllBatches } from "../../graph/journal.ts";
import type { Change } from "../../graph/schema.ts";
import { versionedTables } from "../../graph/table.ts";
import type { View } from "../../graph/view.ts";
import type { Tally } from "../../graph/writer.ts";
import { type Difference, differencesOf } from "./differences.ts";

/** How many rows of each table are read. Past that, the journal's tally gives the number. */
const SAMPLE = 20;
const LONGEST_TEXT = 120;
const MOST_CLAUSES = 3;

type Way = "added" | "edited" | "removed";

/** What was done to one row. */
interface Deed {
  verb: string;
  noun: string;
  /** What follows the verb if it was done to this row alone. */
  object: string;
  /** Only a change's weightiest deeds are told, as the others follow from them. */
  weight: number;
}

const [FOLLOWS, BESIDE, OWN, DECIDES] = [0, 1, 2, 3];

/** For each kind of row that needs more than "added", "changed" or "removed". */
const KINDS: Record<string, { noun?: string; weight: number } & Partial<Record<Way, string>>> = {
  fact: { weight: OWN, added: "remembered", removed: "forgot" },
  rejection: { weight: OWN, noun: "fact", added: "rejected", removed: "took back the rejection of" },
  proposal: { weight: BESIDE, noun: "fact", added: "proposed", removed: "dropped the proposal of" },
  source: { weight: OWN, added: "stored", removed: "forgot" },
  entity: { weight: BESIDE, removed: "forgot" },
  review: { weight: OWN, noun: "study record" },
  misconception: { weight: OWN },
  variable: { weight: OWN, added: "set", edited: "set" },
  dismissal: { weight: OWN, noun: "finding", added: "dismissed", removed: "reopened" },
  coexistence: { weight: BESIDE, noun: "pair", added: "settled", removed: "reopened" },
  passage: { weight: BESIDE, added: "stored", removed: "forgot" },
  node: { weight: FOLLOWS, noun: "skill" },
  restatement: { weight: FOLLOWS, noun: "known fact", added: "repeated" },
};

/** A detail that an edit may give a row, with the verbs for giving it and for taking it away. The first that fits is told. */
const MARKS: [detail: RegExp, given: string, taken?: string][] = [
  [/^#done$/i, "finished", "reopened"],
  [/^until /, "ended", "took away the end of"],
  [/^from /, "changed the start of", "took away the start of"],
  [/^pinned$/, "pinned", "unpinned"],
  [/^rule$/, "made a rule of", "made an ordinary fact of"],
  [/^kept$/, "kept"],
  [/^#/, "tagged", "untagged"],
];

const inQuotes = (text: string): string => `“${squeeze(text)}”`;
const wayOf = ({ before, after }: Difference): Way => (!before ? "added" : !after ? "removed" : "edited");

function markedBy(was: string[], is: string[]): string | undefined {
  const [gained, lost] = [is.filter((one) => !was.includes(one)), was.filter((one) => !is.includes(one))];
  const has = (details: string[], mark: RegExp): boolean => details.some((detail) => mark.test(detail));
  return (
    MARKS.map(([mark, given, taken]) => (has(gained, mark) ? given : has(lost, mark) && taken)).find(Boolean) ||
    undefined
  );
}

/** `all` holds the change's other differences: an entity that went, and whose name is now another's, was merged. */
function deedOf(difference: Difference, all: Difference[]): Deed {
  const { kind, id, before, after } = difference;
  const way = wayOf(difference);
  const { text = "", details = [] } = after ?? before ?? {};
  const { noun = kind, weight = FOLLOWS, [way]: verb = way === "edited" ? "changed" : way } = KINDS[kind] ?? {};
  const named = kind === "variable" && details.includes("secret") ? "secret" : noun;
  const object = noun === "fact" ? inQuotes(text) : `the ${named} ${inQuotes(text)}`;
  const deed = { verb, noun: named, object, weight };
  if (kind === "entity" && !after) {
    const alias = all.find((one) => one.kind === "alias" && one.after?.text.startsWith(`${text} is another name`));
    const into = `${inQuotes(text)} into ${inQuotes(alias?.about ?? "")}`;
    return alias ? { ...deed, verb: "merged", object: into, weight: DECIDES } : deed;
  }
  // A rejection has the id of the fact that it took away.
  if (!after && id && all.some((one) => one.id === id && one.after)) return { ...deed, weight: FOLLOWS };
  if (!before || !after) return deed;
  const edited = { ...deed, weight: KINDS[kind] && kind !== "node" ? OWN : weight };
  if (before.text !== text && ["entity", "source"].includes(kind))
    return { ...edited, verb: "renamed", object: `${inQuotes(before.text)} to ${inQuotes(text)}` };
  if (before.text !== text && kind === "fact") return { ...edited, verb: "corrected" };
  const marked = markedBy(before.details, details);
  return marked ? { ...edited, verb: marked, object: inQuotes(text) } : deed;
}

/** A sample of what the batches did to each table, with how many rows each difference stands for. */
async function sampled(view: View, batches: Change[]): Promise<{ difference: Difference; rows: number }[]> {
  const found = [];
  for (const { name } of versionedTables(view.session)) {
    const tallied = batches.flatMap(({ id, tally }) => {
      const amounts = (JSON.parse(tally) as Tally)[name];
      return amounts ? { id, ...amounts } : [];
    });
    const ids = tallied.map(({ id }) => id).sort((a, b) => a - b);
    const { differences, next } = await differencesOf(view, ids, { limit: SAMPLE, length: LONGEST_TEXT, only: name });
    for (const [way, alike] of groupBy(differences, wayOf)) {
      const rows = next ? sum(tallied.map((amounts) => amounts[way])) / alike.length : 1;
      found.push(...alike.map((difference) => ({ difference, rows })));
    }
  }
  return found;
}

/** What a change did and to what, for a person. Like its summary, it is read from the rows, so an erase reaches it. */
export async function headlineOf(view: View, change: Change): Promise<string> {
  const undone = distinct((await changesById(view, reversalOf(change)?.targets ?? [])).map(rootOf));
  if (undone.length > 1) return `Undid ${count(undone.length, "change")}`;
  const [target] = await changesById(view, undone);
  if (target) return reversalOf(target) ? "Took back an undo" : `Undid: ${await headlineOf(view, target)}`;

  const sample = await sampled(view, await withAllBatches(view, [change]));
  const all = sample.map(({ difference }) => difference);
  const deeds = sample.map(({ difference, rows }) => ({ ...deedOf(difference, all), rows }));
  const most = Math.max(...deeds.map(({ weight }) => weight));
  const told = groupBy(
    deeds.filter(({ weight }) => weight === most),
    ({ verb, noun }) => `${verb} ${noun}`,
  );
  const clauses = [...told.values()].map((alike) => {
    const [{ verb, noun, object }] = alike as [(typeof deeds)[number]];
    const rows = Math.round(sum(alike.map((deed) => deed.rows)));
    return `${verb} ${rows > 1 ? count(rows, noun) : object}`;
  });
  const line = [...clauses.slice(0, MOST_CLAUSES), ...(clauses.length > MOST_CLAUSES ? ["and more"] : [])].join("; ");
  return line.replace(/^./, (letter) => letter.toUpperCase()) || "A change with nothing left to show";
}
