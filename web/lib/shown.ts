import { call, Refusal, type Result } from "./api.ts";

type Shown = Pick<Result<"fact">, "id" | "about" | "text" | "relation" | "to" | "validFrom" | "validUntil">;

/** What a page shows of a fact, in a form to compare. */
export const saying = ({ about, text, relation, to, validFrom, validUntil }: Shown): string =>
  JSON.stringify([about, text, relation, to, validFrom, validUntil]);

/** For a write that takes no version: refuses it, as the server would, if a fact no longer says what was shown. */
export async function asShown<T>(facts: Shown[], write: () => Promise<T>): Promise<T> {
  for (const fact of facts) {
    if (saying(await call("fact", { id: fact.id })) !== saying(fact)) throw new Refusal("changed_since_shown", "", "");
  }
  return write();
}
