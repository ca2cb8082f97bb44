import type { z } from "zod";
import { asCairnError } from "../../../base/errors.ts";
import { count } from "../../../base/text.ts";
import { operations } from "../../../catalog.ts";
import { folderNewsLines } from "../../../features/access/index.ts";
import { elsewhereLine, type InboxItem, inbox } from "../../../features/browse/index.ts";
import { findOp } from "../../../ops/invoke.ts";
import type { Ask } from "../op-command.ts";
import { printable } from "../terminal.ts";
import { bold, card, dim, effectLines, green, groupHeading, red, safe, statement } from "./card.ts";
import { Keyboard } from "./keyboard.ts";

type InboxPage = z.output<typeof inbox.output>;
type Verdict = "kept" | "rejected" | "pinned" | "skipped";

interface Step {
  verdict: Verdict;
  items: InboxItem[];
  change?: string;
}

const KEYS = {
  k: "keep",
  r: "reject",
  e: "edit",
  p: "pin",
  m: "make rule",
  n: "not a rule",
  s: "skip",
  a: "keep group",
  u: "undo",
  q: "quit",
};
const MOST_IN_GROUP = 5000;
const MOST_PREVIEWED = 20;

const say = (text: string): void => void process.stdout.write(`${text}\n`);

const needsOwnCard = ({ rule, quoteGone, cause = "gated", effects = [] }: InboxItem): boolean =>
  Boolean(rule || quoteGone) ||
  cause !== "gated" ||
  effects.some(({ standing }) => ["kept", "pinned"].includes(standing));

/** One pass over the inbox at a terminal. Each decision is written at once, as a change of its own. */
class Review {
  readonly #ask: Ask;
  readonly #keyboard: Keyboard;
  readonly #connection: string | undefined;
  readonly #steps: Step[] = [];
  #page: InboxPage;
  #queue: InboxItem[];
  readonly #total: string;

  constructor(ask: Ask, keyboard: Keyboard, connection: string | undefined, first: InboxPage) {
    this.#ask = ask;
    this.#keyboard = keyboard;
    this.#connection = connection;
    this.#page = first;
    this.#queue = first.items;
    const { unreviewed, proposals } = first.totals;
    const more = unreviewed.capped || proposals.capped ? "+" : "";
    this.#total = connection === undefined ? ` of ${unreviewed.count + proposals.count}${more}` : "";
  }

  async run(): Promise<void> {
    let group: string | undefined;
    for (let going = true; going; ) {
      const item = await this.#next();
      if (!item && this.#steps.length === 0) {
        const { elsewhere } = this.#page;
        return say(
          `Nothing waits for review.${elsewhere ? ` ${printable(elsewhereLine(elsewhere))} Name one with --project.` : ""}`,
        );
      }
      if (item && item.connection !== group) say(groupHeading(item));
      group = item?.connection;
      say(item ? card(item, `${this.#settled().size + 1}${this.#total}`) : "\nThat was the last.");
      going = await this.#decide(item).catch(async (error: unknown) => {
        const { text, code } = asCairnError(error);
        say(red(`  ${printable(text).replaceAll("\n", "\n  ")}`));
        if (code === "changed_since_shown") await this.#readAgain(item);
        return true;
      });
    }
    const total = (verdict: Verdict): number =>
      this.#steps.filter((step) => step.verdict === verdict).flatMap(({ items }) => items).length;
    say(
      `\nKept ${total("kept")}, pinned ${total("pinned")}, rejected ${total("rejected")}, skipped ${total("skipped")}.`,
    );
  }

  #settled(): Set<string> {
    return new Set(this.#steps.flatMap(({ items }) => items.map(({ id }) => id)));
  }

  async #next(): Promise<InboxItem | undefined> {
    const settled = this.#settled();
    for (;;) {
      this.#queue = this.#queue.filter(({ id }) => !settled.has(id));
      if (this.#queue.length > 0 || !this.#page.cursor) return this.#queue[0];
      this.#page = await readInbox(this.#ask, { connection: this.#connection, cursor: this.#page.cursor });
      this.#queue = this.#page.items;
    }
  }

  /** Starts over from what waits now, with `first` in front. */
  async #readAgain(first?: InboxItem): Promise<void> {
    this.#page = await readInbox(this.#ask, { connection: this.#connection });
    this.#queue = this.#page.items.toSorted((a, b) => Number(b.id === first?.id) - Number(a.id === first?.id));
  }

  /** False when the person has finished. */
  async #decide(item: InboxItem | undefined): Promise<boolean> {
    const offered = Object.entries(KEYS).filter(([key]) =>
      item ? key !== (item.rule ? "m" : "n") : "uq".includes(key),
    );
    process.stdout.write(`  ${offered.map(([key, label]) => `${bold(key)} ${dim(label)}`).join("  ")}`);
    let key = "";
    while (!offered.some(([known]) => known === key)) {
      const pressed = await this.#keyboard.key();
      key = pressed === "space" ? "s" : pressed === "return" && !item ? "q" : pressed;
    }
    process.stdout.write("\r\x1b[K");
    if (key === "u") await this.#undo();
    else if (!item || key === "q") return false;
    else if (key === "k") await this.#settle("kept", [item], "keep");
    else if (key === "p") await this.#settle("pinned", [item], "pin");
    else if (key === "m") await this.#settle("kept", [item], "rule");
    else if (key === "n") await this.#settle("kept", [item], "unrule");
    else if (key === "s") await this.#settle("skipped", [item]);
    else if (key === "r") await this.#reject(item);
    else if (key === "e") await this.#edit(item);
    else await this.#keepGroup(item);
    return true;
  }

  async #settle(verdict: Verdict, items: InboxItem[], operation?: string, more: object = {}): Promise<void> {
    const input = { ids: items.map(({ id }) => id), ifVersions: items.map(({ version }) => version), ...more };
    const result = operation ? (await this.#ask(findOp(operations, operation), input)).result : {};
    const { change, notices = [] } = result as { change?: string; notices?: string[] };
    this.#steps.push({ verdict, items, change });
    const paint = { kept: green, pinned: green, rejected: red, skipped: dim }[verdict];
    say(`  ${paint(items.length > 1 ? `${verdict} ${items.length}` : verdict)}${change ? dim(` (${change})`) : ""}`);
    for (const notice of notices) say(`  ${safe(notice)}`);
    // What the others would end, or bring back, may be different now.
    if (change && items.some(({ effects }) => effects)) await this.#readAgain();
  }

  async #reject(item: InboxItem): Promise<void> {
    const reason = (await this.#keyboard.line("  Reason (optional; Esc cancels): "))?.trim();
    if (reason !== undefined) await this.#settle("rejected", [item], "reject", reason ? { reason } : {});
  }

  async #edit(item: InboxItem): Promise<void> {
    const edits: Record<string, string> = {};
    for (const field of item.text === undefined ? (["relation", "to"] as const) : (["text"] as const)) {
      const shown = safe(item[field] ?? "");
      const typed = (await this.#keyboard.line(`  ${field} (Esc cancels): `, shown))?.trim();
      if (!typed) return;
      if (typed !== shown.trim()) edits[field] = typed.replaceAll(" ⏎ ", "\n");
    }
    if (item.text !== undefined || (await this.#mayEnd(item, edits))) await this.#settle("kept", [item], "keep", edits);
  }

  /** Asks first if an edited link would end a fact that its card did not name. */
  async #mayEnd(item: InboxItem, edits: object): Promise<boolean> {
    const { result } = await this.#ask(findOp(operations, "keep"), { ids: [item.id], ...edits, dryRun: true });
    const isTold = ({ id }: { id: string }): boolean =>
      !!item.effects?.some((one) => one.id === id && one.kind === "ends");
    const effects = (result as Pick<InboxItem, "effects">).effects?.filter((effect) => !isTold(effect)) ?? [];
    if (effects.length === 0) return true;
    say([...effectLines({ effects }), `  Keep it? ${bold("y")}/${bold("n")}`].join("\n"));
    return (await this.#keyboard.key()) === "y";
  }

  /** The rest of what this connection wrote. A rule, or what goes against a decision of the owner's, is only kept on its own card. */
  async #keepGroup(item: InboxItem): Promise<void> {
    const settled = this.#settled().add(item.id);
    const group = [item];
    let cursor: string | undefined;
    do {
      const page = await readInbox(this.#ask, { connection: item.connection, cursor, limit: 500 });
      group.push(...page.items.filter((one) => !settled.has(one.id) && !needsOwnCard(one)));
      cursor = page.cursor;
    } while (cursor && group.length < MOST_IN_GROUP);
    const listed = group.filter(({ effects }, index) => index < MOST_PREVIEWED || effects);
    for (const one of listed) {
      say(`  · ${statement(one, 100)}${one.unverifiedQuote ? red(" (quote not found)") : ""}`);
      for (const line of effectLines(one)) say(line);
    }
    if (group.length > listed.length) say(dim(`  and ${group.length - listed.length} more`));
    say(`  Keep ${count(group.length, "fact")}? ${bold("y")}/${bold("n")}`);
    if ((await this.#keyboard.key()) === "y") await this.#settle("kept", group, "keep");
  }

  async #undo(): Promise<void> {
    const step = this.#steps.at(-1);
    if (!step) return say(dim("  Nothing to undo."));
    if (step.change) await this.#ask(findOp(operations, "undo"), { changes: [step.change] });
    this.#steps.pop();
    this.#queue = [...step.items, ...this.#queue];
    say(dim(`  Took back: ${step.verdict} ${count(step.items.length, "fact")}.`));
  }
}

async function readInbox(ask: Ask, input: z.input<typeof inbox.input>): Promise<InboxPage> {
  return (await ask(inbox, input)).result as InboxPage;
}

export async function review(ask: Ask, input: z.input<typeof inbox.input>): Promise<void> {
  const first = await readInbox(ask, input);
  for (const line of folderNewsLines(first.folders)) say(printable(line));
  const keyboard = new Keyboard();
  await new Review(ask, keyboard, input.connection, first).run().finally(() => keyboard.close());
}
