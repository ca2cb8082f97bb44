import { clip, squeeze } from "../../../base/text.ts";
import type { InboxItem } from "../../../features/browse/index.ts";
import { printable } from "../terminal.ts";

const LONGEST_TEXT = 1500;
const AROUND_QUOTE = 70;

const style =
  (code: string) =>
  (text: string): string =>
    process.stdout.hasColors() ? `\x1b[${code}m${text}\x1b[0m` : text;
export const [bold, dim, green, yellow, red] = [style("1"), style("2"), style("32"), style("33"), style("31")];

/** On one line, so that stored text cannot pass for part of the card, and with nothing that reorders it. */
export function safe(text: string): string {
  return printable(text.replace(/\r?\n/g, " ⏎ ")).replace(
    /[\u202a-\u202e\u2066-\u2069]/g,
    (mark) => `\\u${mark.charCodeAt(0).toString(16)}`,
  );
}

export function statement({ about, text, relation = "", to = "" }: InboxItem, length: number = LONGEST_TEXT): string {
  const said = text === undefined ? ` ${safe(relation)} → ${bold(safe(to))}` : `: ${safe(clip(text, length))}`;
  return bold(safe(about)) + said;
}

export function groupHeading({ writer, connection }: InboxItem): string {
  return `\n${bold(`── ${safe(writer)}`)} ${dim(`(connection ${safe(connection)})`)}`;
}

function quotation({ passage, source, unverifiedQuote, quoteGone }: InboxItem): string[] {
  if (quoteGone) return [yellow("Its quote is no longer in the source. Keep it if it still holds.")];
  if (unverifiedQuote) return [yellow(`Its quote was not found${source ? ` in ${safe(source)}` : ""}.`)];
  if (!passage) return [dim(source ? `From ${safe(source)}, with no quote` : "No source")];
  const { text, start, end, speaker, date } = passage;
  const [before, after] = [text.slice(0, start), text.slice(end)].map((part) => part.replace(/\s+/g, " ")) as [
    string,
    string,
  ];
  const lead = before.length > AROUND_QUOTE ? `…${before.slice(-AROUND_QUOTE).replace(/^\S* /, "")}` : before;
  const quote = `«${safe(clip(squeeze(text.slice(start, end)), LONGEST_TEXT))}»`;
  return [
    dim(safe(lead)) + green(quote) + dim(safe(clip(after, AROUND_QUOTE))),
    dim(safe([speaker, passage.source, date].filter(Boolean).join(", "))),
  ];
}

export const effectLines = ({ effects = [] }: Pick<InboxItem, "effects">): string[] =>
  effects.map(({ says }) => `    ${yellow(safe(says))}`);

export function card(item: InboxItem, place: string): string {
  const { id, writer, learnedAt, validFrom, validUntil, standing, reason = "" } = item;
  const period = [validFrom && `from ${validFrom}`, validUntil && `until ${validUntil}`].filter(Boolean).join(" ");
  const written = `${learnedAt.slice(0, 10)} ${learnedAt.slice(11, 16)} UTC`;
  return [
    `\n${dim(`${place} · ${id} · by ${safe(writer)} · ${written}`)}`,
    `  ${statement(item)}${period && ` (${safe(period)})`}`,
    ...quotation(item).map((line) => `    ${line}`),
    ...(item.rule ? [`    ${yellow("A rule: once kept, every chat is told to follow it.")}`] : []),
    ...(standing === "pending" ? [`    ${yellow(`Proposal. ${safe(reason)}`)}`] : []),
    ...effectLines(item),
  ].join("\n");
}
