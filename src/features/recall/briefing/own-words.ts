// An app may store only its chats, and never a fact. What matters about its user is then in the user's own turns.
import { masked } from "../../../base/secrets.ts";
import { SENTENCE_END } from "../../../base/text.ts";
import type { View } from "../../../graph/view.ts";
import type { Line } from "../../../knowledge/frame.ts";
import { framedPassage } from "../../../knowledge/frame-lines.ts";
import { toDocuments } from "../indexes/documents.ts";
import { speaksOfSelf } from "../ranking/asker.ts";

/** Only the latest passages are looked at. */
const WINDOW = 200;
/** In characters. */
const LONGEST = 280;
const QUESTION = /[?？؟]\s*$/;

/** The turns in which the user tells of themselves, newest first, each from the sentence that does. */
export async function ownWords(view: View): Promise<Line[]> {
  const latest = await view.open("passages").orderBy("id", "desc").limit(WINDOW).execute();
  const passages = latest.filter(({ speaker }) => /^(?:user|human)$/i.test(speaker ?? ""));
  const told = (await toDocuments(view, { entities: [], facts: [], passages })).flatMap((document) => {
    if (document.kind !== "passage") return [];
    const { passage, source, shown } = document;
    const sentences = masked(shown).split(SENTENCE_END);
    const first = sentences.findIndex((one) => !QUESTION.test(one) && speaksOfSelf(one));
    return first < 0 ? [] : { passage, source, text: `${first > 0 ? "…" : ""}${sentences.slice(first).join("")}` };
  });
  const firstOfEach = told.filter(({ text }, at) => told.findIndex((other) => other.text === text) === at);
  return firstOfEach.map(({ passage: { id, speaker, date }, source, text }) =>
    framedPassage(
      {
        id: view.publicId("passage", id),
        text,
        source,
        speaker: speaker ?? undefined,
        date: date ?? undefined,
      },
      { longest: LONGEST },
    ),
  );
}
