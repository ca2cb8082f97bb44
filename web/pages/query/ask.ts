import { useState } from "preact/hooks";
import { call, Failure, type Result } from "../../lib/api.ts";
import { endOfDay } from "../../lib/days.ts";
import { plain } from "../../lib/notices.ts";
import { type Query, useLoad } from "../../lib/query.ts";
import type { Place } from "./editor.tsx";
import type { Question } from "./recent.ts";

/** If `explained`, each row is a step of the plan. */
export type Answer = Result<"cypher"> & { explained: boolean };

/** The size of a first answer. Each page would run the query again, so more rows are asked for by doubling this. */
const FIRST_TOKENS = 25_000;

function parseParameters(text: string): Record<string, unknown> | undefined {
  if (!text.trim()) return undefined;
  const fix = 'Write one object, with names and texts in double quotes: {"name": "Mira"}.';
  try {
    const parsed = JSON.parse(text);
    if (text.trim().startsWith("{")) return parsed;
  } catch (error) {
    throw new Failure("invalid_input", `The parameters are not JSON: ${(error as Error).message}.`, fix);
  }
  throw new Failure("invalid_input", "The parameters have no names.", fix);
}

export function placeOf({ details: { start, end } }: Failure): Place | undefined {
  return typeof start === "number" && typeof end === "number" ? { start, end } : undefined;
}

/** The editor marks the fault, so the server's drawing of it is left out. */
export function withoutExcerpt({ code, message, fix, details: { line, column } }: Failure): Failure {
  const excerpt = message.lastIndexOf(`\nAt line ${line}, column ${column}:`);
  return new Failure(
    code,
    excerpt < 0 ? message : `Line ${line}, column ${column}: ${message.slice(0, excerpt)}`,
    plain(fix),
  );
}

/** A query may be costly, so a change to memory offers a new answer and does not fetch one. */
export function useAnswer(question: Question): Query<Answer | undefined> & { more?: () => void } {
  const key = JSON.stringify(question);
  const [size, setSize] = useState({ key, tokens: FIRST_TOKENS });
  const [runs, setRuns] = useState(0);
  const maxTokens = size.key === key ? size.tokens : FIRST_TOKENS;
  async function load(): Promise<Answer | undefined> {
    const { q, parameters, asOf } = question;
    if (!q) return undefined;
    const input = { query: q, parameters: parseParameters(parameters), asOf: endOfDay(asOf), maxTokens };
    return { ...(await call("cypher", input)), explained: /^(\s|\/\/.*\n)*explain\b/i.test(q) };
  }
  // As part of the key, running it again shows as loading.
  const query = useLoad(`${key} ${maxTokens} ${runs}`, load, { hold: true });
  return {
    ...query,
    refresh: () => setRuns(runs + 1),
    more: query.data?.cursor ? () => setSize({ key, tokens: maxTokens * 2 }) : undefined,
  };
}
