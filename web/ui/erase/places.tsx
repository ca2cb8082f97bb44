import type { VNode } from "preact";
import type { Result } from "../../lib/api.ts";
import { count } from "../../lib/format.ts";
import { pulse } from "../../lib/live.ts";
import { projectLabel } from "../../lib/session.ts";
import { SourceText } from "../source-text.tsx";

export type EraseResult = Result<"erase">;
export type Place = NonNullable<EraseResult["left"]>[number];

/** What people call the rows of each table that holds their words. */
const NOUNS: Record<string, string> = {
  entities: "entity",
  aliases: "other name",
  facts: "fact",
  proposals: "proposal",
  rejections: "rejection",
  sources: "source",
  passages: "passage",
  chat_items: "chat message",
  changes: "History entry",
  concepts: "concept",
  topics: "topic",
  reviews: "study record",
  misconceptions: "misconception",
  skill_nodes: "skill",
  variables: "variable",
  script_runs: "script run",
  jobs: "job",
  tokens: "token",
  projects: "project setting",
  follows: "followed folder",
};

export const listed = (parts: string[]): string => new Intl.ListFormat("en").format(parts);

export const isElsewhere = ({ project }: Partial<Place>): boolean =>
  project !== undefined && project !== pulse.value?.project;

export const isProjectName = ({ table, columns }: Place): boolean => table === "projects" && columns.includes("name");

/** Such as "2 facts and 1 passage in the project work". */
export function inWords(places: (Pick<Place, "table" | "rows"> & Partial<Place>)[]): string {
  const rows = new Map<string, { noun: string; where: string; rows: number }>();
  const here = places.some(isElsewhere) ? " here" : "";
  for (const place of places) {
    const noun = NOUNS[place.table] ?? "other record";
    const where = isElsewhere(place) ? ` in the project “${projectLabel(place.project ?? "")}”` : here;
    rows.set(noun + where, { noun, where, rows: place.rows + (rows.get(noun + where)?.rows ?? 0) });
  }
  return listed([...rows.values()].map(({ noun, where, rows }) => count(rows, noun) + where));
}

/** Where an erase leaves a text, and how it is spelled there, to end a sentence. */
export function leftIn({ left = [], spellings = [] }: EraseResult): string {
  const spelled = listed(spellings.map((one) => `“${one}”`));
  return `${inWords(left)}.${spelled && ` It stays where it is spelled ${spelled}.`}`;
}

/** Where a text stands now, with the first few of each kind of record, and what passages would lose. */
export function Places({ result: { found = [], blanking = [], erased } }: { result: EraseResult }): VNode | null {
  const isMarked = ({ table }: Place): boolean => table === "passages" && blanking.length > 0 && !erased?.passages;
  const places = found.filter((place) => !isMarked(place));
  if (places.length + blanking.length === 0) return null;
  const blanked = erased?.blanked ?? 0;
  return (
    <ul class="places" aria-label="Where it stands">
      {places.map((place) => (
        <li key={`${place.project} ${place.table}`}>
          <strong>{inWords([place])}</strong>
          {place.excerpts?.map((excerpt) => (
            <q key={excerpt}>
              <SourceText text={excerpt} />
            </q>
          ))}
        </li>
      ))}
      {blanking.length > 0 && (
        <li>
          <strong>
            The struck words of {count(blanked, "passage")}
            {blanking.length < blanked && ` (${blanking.length} shown)`}
          </strong>
          {blanking.map(({ id, pieces }) => (
            <q key={id}>
              {pieces.map(({ text, goes }, at) =>
                goes ? <del key={at}>{text}</del> : <SourceText key={at} text={text} />,
              )}
            </q>
          ))}
        </li>
      )}
    </ul>
  );
}
