import type { View } from "../../../graph/view.ts";
import { readChunk } from "../../../jobs/content.ts";
import { cancelJobs, jobsIn } from "../../../jobs/store.ts";
import { type Job, UNFINISHED } from "../../../jobs/tables.ts";
import type { Phrases } from "../../../knowledge/sources/phrases.ts";

/** The length of `\u00e9`: the most that JSON spends on one character. */
const ESCAPE = 6;

/** JSON as its strings read. An escape would hide a phrase, or join it to the word before. */
export const unescaped = (json: string): string =>
  json.replace(/\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g, (sequence) => JSON.parse(`"${sequence}"`) as string);

/** Cancels the unfinished jobs whose input holds an erased text, which drops that input. Returns their ids. */
export async function cancelJobsHolding(view: View, phrases: Phrases): Promise<string[]> {
  const { session, project } = view;
  const holding = new Set<string>();
  for (const job of await jobsIn(session, project.id).where("state", "in", UNFINISHED).execute()) {
    if (await holds(view, job, phrases)) holding.add(job.id);
  }
  return cancelJobs(session, project.id, ({ id }) => holding.has(id));
}

async function holds({ session }: View, job: Job, phrases: Phrases): Promise<boolean> {
  const decoder = new TextDecoder();
  let text = `${job.input} ${job.checkpoint} `;
  for (let position = 0; !phrases.occurIn(unescaped(text)); position++) {
    const chunk = await readChunk(session, job, position);
    if (!chunk) return false;
    text = text.slice(-1 - phrases.longest * ESCAPE) + decoder.decode(chunk, { stream: true });
  }
  return true;
}
