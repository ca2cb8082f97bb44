import { cycleThrough } from "../../../../base/cycles.ts";
import { CairnError } from "../../../../base/errors.ts";
import { count, quoted, some } from "../../../../base/text.ts";
import type { PlannedLink } from "./plan.ts";
import type { KnownTopic } from "./topic-lookup.ts";

const MOST_CYCLES = 10;
const MOST_MEMBERS = 50;

/** Cycles through the file's prerequisites, each starting at a link of its own. Those that the store has already are let be. */
function cyclesOf(stated: PlannedLink[], kept: PlannedLink[]): PlannedLink[][] {
  const numbers = new Map<KnownTopic, number>();
  const numberOf = (member: KnownTopic): number => numbers.get(member) ?? numbers.set(member, numbers.size).size - 1;
  const arrowsOf = (links: PlannedLink[]): Map<string, { from: number; to: number; link: PlannedLink }> =>
    new Map(
      links.map((link) => {
        const [from, to] = [numberOf(link.from), numberOf(link.to)];
        return [`${from} ${to}`, { from, to, link }];
      }),
    );
  const [given, old] = [arrowsOf(stated), arrowsOf(kept)];
  const fresh = new Map([...given].filter(([key]) => !old.has(key)));
  const cycles: PlannedLink[][] = [];
  while (cycles.length <= MOST_CYCLES) {
    const members = cycleThrough([...fresh.values()], [...old.values()]);
    if (!members) break;
    const keys = members.map((from, index) => `${from} ${members[(index + 1) % members.length]}`);
    const links = keys.flatMap((key) => (given.get(key) ?? old.get(key))?.link ?? []);
    cycles.push([...links.slice(0, 1), ...links.slice(1).reverse()]);
    // Other cycles through these links are most likely the same mistake.
    for (const key of keys) fresh.delete(key);
  }
  return cycles;
}

export function refuseCycles(stated: PlannedLink[], kept: PlannedLink[], discreet: boolean): void {
  const cycles = cyclesOf(stated, kept);
  if (cycles.length === 0) return;
  const step = ({ from, to, line }: PlannedLink): string => {
    const place = line === undefined ? "already in the project" : `line ${line}`;
    return discreet ? place : `${quoted(to.name)} needs ${quoted(from.name)} (${place})`;
  };
  const shown = cycles.slice(0, MOST_CYCLES);
  const amount = `${cycles.length > shown.length ? "more than " : ""}${count(shown.length, "cycle")}`;
  const listed = shown.map((cycle) => `\n  ${some(cycle.map(step), MOST_MEMBERS)}.`).join("");
  throw new CairnError("cyclic_curriculum", {
    kind: "invalid",
    message: `Nothing was imported: the prerequisites form ${amount}.${listed}`,
    fix: "Take one link out of each cycle, and import the file again.",
    details: {
      cycles: shown.map((cycle) => cycle.map(({ to, line }) => ({ topic: discreet ? undefined : to.name, line }))),
    },
  });
}
