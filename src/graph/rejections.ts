import { CairnError } from "../base/errors.ts";
import { byId, distinct, groupBy } from "../base/lists.ts";
import { digest, quoted } from "../base/text.ts";
import { nameKey } from "./entities.ts";
import { type Claim, endsOf, predicateKey } from "./facts.ts";
import { Lineage, type Said } from "./lineage.ts";
import { compareSubjects, plainWords, readingsOf } from "./readings.ts";
import { asRejected, endingKey, endingOf, Rewording } from "./rewordings.ts";
import type { Entity, Rejection, Statement } from "./schema.ts";
import type { View } from "./view.ts";
import type { Writer } from "./writer.ts";

export type { Said };

export function wordingOf({ text, predicate }: Pick<Claim, "text" | "predicate">): string {
  return digest(text === null ? `r${predicateKey(predicate ?? "")}` : `t${plainWords(text)}`);
}

/** Claims with their ends named. Entities that are not stored yet must be among `known`. */
export async function statementsOf(
  view: View,
  claims: readonly Claim[],
  known: Iterable<Entity> = [],
): Promise<Said[]> {
  const ends = await endsOf(view, claims, known);
  return claims.map(({ subject_id, text, predicate, object_id }) => ({
    about: ends.get(subject_id)?.name ?? "",
    subject_id,
    text,
    predicate,
    object: ends.get(object_id ?? 0)?.name ?? null,
    object_id,
    wording: wordingOf({ text, predicate }),
  }));
}

/** The rejections that a statement repeats, and those that it repeats if two names or wordings mean one thing. */
export type Repeated = Record<"same" | "likely", Rejection[]>;

export async function matchRejections(view: View, statements: readonly Said[]): Promise<Repeated[]> {
  const texts = view.project.has_rejections ? statements.map((said) => new Rewording(said)) : [];
  const alike = await endingAlike(view, statements, texts);
  if (alike.length === 0) return statements.map(() => ({ same: [], likely: [] }));
  const lineage = new Lineage(view);
  await lineage.load([...statements, ...alike]);
  const all = alike.flatMap((rejection) =>
    readingsOf(rejection, lineage).map((reading) => ({ rejection, reading: asRejected(reading) })),
  );
  const rejected = groupBy(all, ({ reading }) => reading.says);
  const byEnding = groupBy(all, ({ rejection }) => endingOf(rejection));
  const readings = statements.map((said) => readingsOf(said, lineage).filter(({ says }) => rejected.has(says)));
  const openings = distinct(
    [...readings.flat(), ...all.map(({ reading }) => reading)].map(({ other }) => other && nameKey(other.name)),
  );
  const named = new Set((await view.find("entities", "name_key", openings)).map((entity) => entity.name_key));
  const isEntity = (name: string): boolean => named.has(nameKey(name));
  return statements.map((said, index) => {
    const found: Repeated = { same: [], likely: [] };
    for (const fresh of readings[index] ?? []) {
      for (const { rejection, reading } of rejected.get(fresh.says) ?? []) {
        const verdict = compareSubjects(fresh, reading, isEntity);
        if (verdict) found[verdict].push(rejection);
      }
    }
    const text = texts[index];
    if (!text || found.same.length > 0) return found;
    const names = lineage.namesOf(said.about, said.subject_id);
    for (const { rejection, reading } of text.endings.flatMap((ending) => byEnding.get(ending) ?? [])) {
      // A correction often adds to the old words, and the other end of a relation is one name.
      const whole = isCorrected(rejection) || said.text === null;
      if (text.repeats(reading, names, isEntity, whole)) found.likely.push(rejection);
    }
    return found;
  });
}

/** The rejections worth reading closely. A relation is also found by its wording, as its other end may have been renamed. */
async function endingAlike(view: View, statements: readonly Said[], texts: Rewording[]): Promise<Rejection[]> {
  if (texts.length === 0) return [];
  const endings = distinct(texts.flatMap((text) => text.endings)).map(endingKey);
  const alike = byId([
    ...(await view.find("rejections", "ending", ["", ...endings])),
    ...(await view.find("rejections", "wording", distinct(statements.map(({ wording }) => wording)))),
  ]);
  return [...alike.values()].sort((a, b) => a.id - b.id);
}

/** For each statement, the rejections that stop a writer who cannot leave it for the owner to judge. */
export async function rejectionsOf(view: View, statements: readonly Said[]): Promise<Rejection[][]> {
  return (await matchRejections(view, statements)).map(({ same, likely }) => distinct([...same, ...likely]));
}

export async function rejectionsOfFacts(view: View, claims: readonly Claim[]): Promise<Rejection[][]> {
  return view.project.has_rejections ? rejectionsOf(view, await statementsOf(view, claims)) : [];
}

/** The project must be marked as having rejections. */
export function addRejection(
  tx: Writer,
  { about, subject_id, text, predicate, object, object_id, wording, source }: Statement,
  why: Pick<Rejection, "quote" | "reason">,
  id?: number,
): Rejection {
  const statement = { about, subject_id, text, predicate, object, object_id, wording, source };
  return tx.add(
    "rejections",
    { ...statement, ...why, about_key: nameKey(about), ending: endingKey(endingOf(statement)) },
    id,
  );
}

/** An owner who states or keeps what they once rejected has changed their mind. */
export async function liftRejections(tx: Writer, facts: readonly Claim[]): Promise<void> {
  if (!tx.project.has_rejections) return;
  const repeated = await matchRejections(tx, await statementsOf(tx, facts));
  tx.remove("rejections", byId(repeated.flatMap(({ same }) => same)).values());
}

/** Whether it is a wording that the owner corrected. The source may have had it right, so nothing there is hidden. */
export function isCorrected({ quote }: Rejection): boolean {
  return quote === "";
}

export function whyRejected({ reason }: Rejection): string {
  return reason === null ? "The owner rejected this." : `The owner rejected this: ${reason}`;
}

export function rejectedError(view: View, rejection: Rejection): CairnError {
  const { about, text, predicate, object } = rejection;
  const id = view.publicId("fact", rejection.id);
  return new CairnError("rejected", {
    kind: "forbidden",
    message: `Nothing was changed, because of ${quoted(`${about}: ${text ?? `${predicate} ${object}`}`)}. ${whyRejected(rejection)}`,
    fix: `Leave it out. The owner can allow it again with: cairn unreject ${id}`,
    details: { id },
  });
}
