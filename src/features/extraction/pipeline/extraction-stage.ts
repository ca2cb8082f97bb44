import { setImmediate as turn } from "node:timers/promises";
import { CairnError } from "../../../base/errors.ts";
import { digest } from "../../../base/text.ts";
import { restsInProportion } from "../../../db/pacing.ts";
import type { Span } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import type { Writer } from "../../../graph/writer.ts";
import { findParaphrases, type Paraphrases, type PossibleParaphrase } from "../../../knowledge/review/screen.ts";
import { searchService } from "../../../knowledge/search.ts";
import { BUILT_IN, type Finding, type Known } from "../extractor.ts";
import type { Results, StageContext } from "../run.ts";
import { checkerFor } from "./check.ts";
import type { CheckedFinding } from "./checked.ts";
import { nextPart, readingOrder, type TextPart } from "./chunks.ts";
import { type Drop, dropOf, noteDrops } from "./drops.ts";
import { knownFor } from "./known.ts";
import { rowsOf, updateRow } from "./runs.ts";
import { shownWith } from "./shown.ts";
import { inStoringOrder, storeFindings } from "./store.ts";
import { READ, WAITING } from "./tables.ts";

type Counts = Results["EXTRACTION"];

/** Finished chunks are known by their passages. This says how many triples of the next one are stored. */
interface ChunkCheckpoint {
  stored: number;
  /** Of which answer. Another attempt gets another if the text, its cuts or the model have changed, and starts again. */
  of?: string;
}

interface Answer {
  part: TextPart;
  known: Known;
  triples: Finding[];
}

const TRIPLES_A_STEP = 25;
const NOTHING: Counts = { chunks: 0, added: 0, known: 0, pending: 0, rejected: 0, dropped: 0 };

/** Asks about several chunks at once, and stores their answers in the order of the text. */
export async function extractionStage(context: StageContext<ChunkCheckpoint>): Promise<Counts> {
  const { run, extractor, calls, read, runtime } = context;
  const ahead = run.extractor === BUILT_IN ? 1 : runtime.settings.llmConcurrency;
  let counts: Counts = { ...NOTHING, ...run.stages[0]?.result };
  const keep = await answerKeeper(context, counts);
  const asked: Promise<Answer>[] = [];
  const order = await read((view) => readingOrder(view, run));
  let after = 0;

  async function askNext(): Promise<boolean> {
    const part = await read((view) => nextPart(view, run, after, order));
    if (!part) return false;
    after = part.ids.at(-1) ?? after;
    await turn();
    const known = await (run.extractor === BUILT_IN
      ? read((view) => knownFor(view, part.chunk))
      : shownWith(context, part.chunk, run));
    const triples = part.passages.length > 0 ? extractor.extract(part.chunk, known, calls) : Promise.resolve([]);
    const answer = triples.then((triples) => ({ part, known, triples: inStoringOrder(triples) }));
    // Its failure is thrown when its turn comes.
    answer.catch(() => {});
    asked.push(answer);
    return true;
  }

  for (;;) {
    while (asked.length < ahead && (await askNext()));
    const answer = asked.shift();
    if (!answer) return counts;
    counts = await keep(await answer);
  }
}

async function countPassages(view: View, run: string): Promise<{ done: number; total: number }> {
  const rows = await rowsOf(view, "run_passages").where("run_id", "=", run).execute();
  const inState = (wanted: number): number => rows.filter(({ state }) => state === wanted).length;
  return { done: inState(READ), total: inState(READ) + inState(WAITING) };
}

type AnswerKeeper = (answer: Answer) => Promise<Counts>;

/** Checks and stores answers in short steps, each of which also records the counts so far. */
async function answerKeeper(context: StageContext<ChunkCheckpoint>, earlier: Counts): Promise<AnswerKeeper> {
  const { run, runtime, read, step } = context;
  const [stage] = run.stages;
  const progress = { message: "Extracting", ...(await read((view) => countPassages(view, run.id))) };
  const rest = restsInProportion();
  let totals = earlier;
  let place: ChunkCheckpoint = context.checkpoint ?? { stored: 0 };
  const quotes = new WeakMap<Span[], string>();

  async function keep({ part, known, triples }: Answer): Promise<Counts> {
    const check = checkerFor(part, known, runtime.use(searchService));
    const of = digest(JSON.stringify([part.ids, triples.map(({ type, quote }) => [type, quote])]));
    if (place.of !== of) place = { stored: 0, of };
    let size = TRIPLES_A_STEP;
    for (;;) {
      const offset = place.stored;
      const batch = triples.slice(offset, offset + size);
      const ending = offset + size >= triples.length ? part : undefined;
      const findings: CheckedFinding[] = [];
      const drops: Drop[] = [];
      for (const triple of batch) {
        const checked = await check(triple);
        if ("reason" in checked) drops.push(checked);
        else {
          findings.push(checked);
          quotes.set(checked.spans, triple.quote);
        }
      }
      await rest();
      try {
        await store(findings, drops, batch.length, ending);
      } catch (error) {
        // The guard has the last word on pins and rejections, and refuses a whole step. Find the one that it means.
        if (!(error instanceof CairnError && ["pinned", "rejected"].includes(error.code))) throw error;
        if (size > 1) {
          size = 1;
          continue;
        }
        await store([], [], 1, ending, 1);
      }
      if (ending) return totals;
    }
  }

  async function store(
    findings: CheckedFinding[],
    drops: Drop[],
    taken: number,
    ending?: TextPart,
    refused = 0,
    paraphrases?: Paraphrases,
  ): Promise<void> {
    const counts = { ...totals };
    const done = progress.done + (ending?.ids.length ?? 0);
    let suspects: PossibleParaphrase[] | undefined;
    const reached = await step({ ...progress, done }, async (tx) => {
      const { statuses, ...found } = await storeFindings(tx, run, findings, runtime.use(searchService), paraphrases);
      suspects = found.suspects;
      if (suspects) return place;
      for (const status of statuses) counts[status] = (counts[status] ?? 0) + 1;
      counts.rejected += refused;
      const unstored = (found.unstored ?? []).map((one) =>
        dropOf({ ...one, quote: quotes.get(one.spans) ?? "" }, "not_stored", one.spans[0]?.passage_id),
      );
      await noteDrops(tx, run.id, counts.dropped, [...drops, ...unstored]);
      counts.dropped += taken - statuses.length - refused;
      counts.chunks += Number(ending !== undefined);
      await updateRow(tx, "run_stages", stage?.id ?? "", { result: JSON.stringify(counts) });
      if (ending) await markRead(tx, run.id, ending.ids);
      return ending ? { stored: 0 } : { ...place, stored: place.stored + taken };
    });
    // A model is never awaited under the lock, so that step stopped short of writing.
    if (suspects) {
      const found = await findParaphrases(await context.read(async ({ project }) => project.name), suspects, {
        runtime,
        signal: context.signal,
        notice: (text) => runtime.log.warn({}, text),
      });
      return store(findings, drops, taken, ending, refused, found);
    }
    [totals, place, progress.done] = [counts, reached, done];
  }

  return keep;
}

async function markRead({ session, project }: Writer, run: string, passages: number[]): Promise<void> {
  await session.sql
    .updateTable("run_passages")
    .set({ state: READ })
    .where("project_id", "=", project.id)
    .where("run_id", "=", run)
    .where("passage_id", "in", passages)
    .execute();
}
