import { LRUCache } from "lru-cache";
import { groupBy } from "../../../base/lists.ts";
import { cacheKeyOf } from "../../../graph/rebuild.ts";
import type { View } from "../../../graph/view.ts";
import { languageOf } from "../words/detect.ts";
import type { Language } from "../words/languages.ts";

/** A project's texts are sampled at up to this many evenly spaced places. */
const SAMPLE = { places: 8, texts: 96 };
/** A text this long is more than a borrowed phrase, and counts as two. */
const LONG_TEXT = 200;

export interface ProjectLanguages {
  /** The share of its texts that are plainly not English. 0 while there is only one short one. */
  foreign: number;
  /** The languages of those texts, the commonest first. Rare ones are left out, as likely mistaken. */
  languages: Language[];
}

const known = new LRUCache<string, ProjectLanguages>({ max: 1000 });

/** What a project is written in. Every process takes the same sample, and takes it again as the project grows. */
export async function languagesOf(view: View): Promise<ProjectLanguages> {
  const { counter } = view.project;
  const step = 2 ** Math.max(0, Math.floor(Math.log2(counter + 1)) - 5);
  const last = Math.ceil(counter / step) * step;
  const key = `${cacheKeyOf(view.project)} ${last}`;
  const found = known.get(key) ?? tally(await sample(view, last));
  known.set(key, found);
  return found;
}

async function sample(view: View, last: number): Promise<string[]> {
  const stride = 2 ** Math.ceil(Math.log2(Math.max(SAMPLE.texts, last / SAMPLE.places)));
  const places = Math.ceil(last / stride);
  const each = Math.floor(SAMPLE.texts / places);
  const texts = new Map<number, string | null>();
  for (let place = 0; place < places; place++) {
    const rows: { id: number; text: string | null }[] = [];
    for (const table of ["facts", "passages"]) {
      const next = view
        .open(table as "facts")
        .clearSelect()
        .select(["id", "text"])
        .where("id", ">", place * stride);
      rows.push(...(await next.orderBy("id").limit(each).execute()));
    }
    for (const { id, text } of rows.sort((a, b) => a.id - b.id).slice(0, each)) texts.set(id, text);
  }
  return [...texts.values()].flatMap((text) => text ?? []);
}

function tally(texts: string[]): ProjectLanguages {
  const votes = texts.flatMap((text) => {
    const language = languageOf(text);
    return text.length < LONG_TEXT ? [language] : [language, language];
  });
  const foreign = votes.filter((language) => language !== undefined);
  const groups = [...groupBy(foreign, (language) => language)].sort(([, a], [, b]) => b.length - a.length);
  return {
    foreign: foreign.length > 1 ? foreign.length / votes.length : 0,
    languages: groups.flatMap(([language, some]) => (some.length >= foreign.length / 8 ? language : [])),
  };
}
