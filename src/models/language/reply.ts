import type { CairnError } from "../../base/errors.ts";
import { modelError } from "../errors.ts";
import type { Question } from "../models.ts";

const THOUGHTS = /^\s*<(think|thinking|reasoning)>.*?(<\/\1>|$)/is;
/** Some chat templates open the block themselves. No JSON string holds the line break that follows it. */
const UNOPENED_THOUGHTS = /^.*?<\/think>[ \t]*\r?\n/s;

/** The list in a reply, whatever thoughts, prose or code fence surround it. Only a list that is there can be empty. */
export function readList<Item>(reply: string, { list, accepted }: Question<Item>, model: string): Item[] {
  const unreadable = (what: string): CairnError =>
    modelError(
      "model_reply_unreadable",
      `The reply of ${model} ${what}.`,
      "Try again. If it keeps happening, use a model that supports structured output.",
    );
  const text = withoutThoughts(reply);
  if (!text) throw unreadable("was empty");
  const spans = jsonSpans(text);
  if (!spans) throw unreadable("was cut off");

  // Prose may show the empty shape beside the answer, so the longest is the answer, and a broken one is not passed over.
  const named = spans.filter((span) => span.includes(`"${list}"`));
  const [longest = ""] = (named.length > 0 ? named : spans).toSorted((a, b) => b.length - a.length);
  const value = parsed(longest || text.replace(/^```\w*|```$/g, ""));
  const items: unknown = Array.isArray(value) ? value : Object(value)[list];
  if (!Array.isArray(items)) throw unreadable(`held no JSON list of ${list}`);
  const read = acceptedOf(items, accepted);
  if (read.length === 0 && items.length > 0) throw unreadable(`held ${list} of the wrong shape`);
  return read;
}

/** The items of a reply that was cut off, up to the one that it was writing. */
export function completeItems<Item>(reply: string, { list, accepted }: Question<Item>): Item[] {
  const text = withoutThoughts(reply);
  const next = /\s*,?\s*(?=\{)/y;
  const opening = new RegExp(String.raw`("${list}"\s*:|^(\x60{3}\w*)?)\s*\[(?=\s*\{)`).exec(text);
  if (!opening) return [];
  const items: unknown[] = [];
  for (next.lastIndex = opening.index + opening[0].length; next.test(text); ) {
    const end = endOf(text, next.lastIndex);
    if (end === undefined) break;
    items.push(parsed(text.slice(next.lastIndex, end)));
    next.lastIndex = end;
  }
  return acceptedOf(items, accepted);
}

function withoutThoughts(reply: string): string {
  return reply.replace(THOUGHTS.test(reply) ? THOUGHTS : UNOPENED_THOUGHTS, "").trim();
}

function acceptedOf<Item>(items: unknown[], accepted: Question<Item>["accepted"]): Item[] {
  return items.map((item) => accepted.safeParse(item)).flatMap(({ success, data }) => (success ? [data] : []));
}

/** The outermost stretches that open like a JSON object or a list of them. Undefined if one never closes. */
function jsonSpans(text: string): string[] | undefined {
  const spans: string[] = [];
  const opening = /\{\s*"|\[\s*\{/g;
  for (let found = opening.exec(text); found; found = opening.exec(text)) {
    const end = endOf(text, found.index);
    if (end === undefined) return undefined;
    spans.push(text.slice(found.index, end));
    opening.lastIndex = end;
  }
  return spans;
}

function endOf(text: string, start: number): number | undefined {
  let depth = 0;
  let inString = false;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === "\\") at++;
    else if (character === '"') inString = !inString;
    else if (inString) continue;
    else if (character === "{" || character === "[") depth++;
    else if ((character === "}" || character === "]") && --depth === 0) return at + 1;
  }
  return undefined;
}

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}
