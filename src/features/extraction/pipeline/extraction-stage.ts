import { setImmediate as turn } from "node:timers/promises";
import { CairnError } from "../../../base/errors.ts";
import { restsInProportion } from "../../../db/pacing.ts";
import type { View } from "../../../graph/view.ts";
import type { Writer } from "../../../graph/writer.ts";
import { findParaphrases, type Paraphrases, type PossibleParaphrase } from "../../../knowledge/review/screen.ts";
import { searchService } from "../../../knowledge/search.ts";
import { BUILT_IN, type KnownNames, type Triple } from "../extractor.ts";
import type { Results, StageContext } from "../run.ts";
import { type CheckedTriple, Checker } from "./check.ts";
import { nextPart, type TextPart } from "./chunks.ts";
import { knownFor } from "./known.ts";
import { rowsOf, updateRow } from "./runs.ts";
import { storeFindings } from "./store.ts";
import { READ, WAITING } from "./tables.ts";

type Counts = Results["EXTRACTION"];

/** Finished chunks are known by their passages. This says how many triples of the next one are stored. */
interface ChunkCheckpoint {
  stored: number;
}

interface Answer {
  part: TextPart;
  known: KnownNames;
  triples: Triple[];
}

const TRIPLES_A_STEP = 25;
const NOTHING: Counts = { chunks: 0, added: 0, known: 0, pending: 0, rejected: 0, dropped: 0 };

/** Asks about several chunks at once, and stores their answers in the order of the text. */
export async function extractionStage(context: StageContext<ChunkCheckpoint>): Promise<Counts> {
  const { run, extractor, calls, read, runtime } = context;
  const ahead = run.extractor === BUILT_IN ? 1 : runtime.settings.llmConcurrency;
  const keeper = new AnswerWriter(context, await read((view) => countPassages(view, run.id)));
  const asked: Promise<Answer>[] = [];
  let after = 0;

  async function askNext(): Promise<boolean> {
    const part = await read((view) => nextPart(view, run, after));
    if (!part) return false;
    after = part.ids.at(-1) ?? after;
    await turn();
    const known = await read((view) => knownFor(view, part.chunk));
    const triples = part.passages.length > 0 ? extractor.extract(part.chunk, known, calls) : Promise.resolve([]);
    const answer = triples.then((triples) => ({ part, known, triples }));
    // Its failure is thrown when its turn comes.
    answer.catch(() => {});
    asked.push(answer);
    return true;
  }

  for (;;) {
    while (asked.length < ahead && (await askNext()));
    const answer = asked.shift();
    if (!answer) return keeper.counts;
    await keeper.keep(await answer);
  }
}

async function countPassages(view: View, run: string): Promise<{ done: number; total: number }> {
  const rows = await rowsOf(view, "run_passages").where("run_id", "=", run).execute();
  const inState = (wanted: number): number => rows.filter(({ state }) => state === wanted).length;
  return { done: inState(READ), total: inState(READ) + inState(WAITING) };
}

/** Checks and stores answers in short steps, each of which also records the counts so far. */
class AnswerWriter {
  counts: Counts;
  readonly #context: StageContext<ChunkCheckpoint>;
  readonly #stage: string;
  readonly #progress: { message: string; done: number; total: number };
  readonly #rest = restsInProportion();
  #stored: number;

  constructor(context: StageContext<ChunkCheckpoint>, passages: { done: number; total: number }) {
    const [stage] = context.run.stages;
    this.counts = { ...NOTHING, ...stage?.result };
    this.#context = context;
    this.#stage = stage?.id ?? "";
    this.#progress = { message: "Extracting", ...passages };
    this.#stored = context.checkpoint?.stored ?? 0;
  }

  async keep({ part, known, triples }: Answer): Promise<void> {
    const checker = new Checker(part, known, this.#context.runtime.use(searchService));
    let size = TRIPLES_A_STEP;
    for (let last = false; !last; ) {
      const batch = triples.slice(this.#stored, this.#stored + size);
      const ending = this.#stored + size >= triples.length ? part : undefined;
      const findings: CheckedTriple[] = [];
      for (const triple of batch) findings.push(...[(await checker.check(triple)) ?? []].flat());
      await this.#rest();
      try {
        await this.#store(findings, batch.length, ending);
      } catch (error) {
        // The guard has the last word on pins and rejections, and refuses a whole step. Find the one that it means.
        if (!(error instanceof CairnError && ["pinned", "rejected"].includes(error.code))) throw error;
        if (size > 1) {
          size = 1;
          continue;
        }
        await this.#store([], 1, ending, 1);
      }
      last = ending !== undefined;
    }
  }

  async #store(
    findings: CheckedTriple[],
    taken: number,
    ending?: TextPart,
    refused = 0,
    paraphrases?: Paraphrases,
  ): Promise<void> {
    const { run, runtime, step } = this.#context;
    const counts = { ...this.counts };
    const done = this.#progress.done + (ending?.ids.length ?? 0);
    let suspects: PossibleParaphrase[] | undefined;
    const { stored } = await step({ ...this.#progress, done }, async (tx) => {
      const { statuses, ...rest } = await storeFindings(tx, run, findings, runtime.use(searchService), paraphrases);
      suspects = rest.suspects;
      if (suspects) return { stored: this.#stored };
      for (const status of statuses) counts[status]++;
      counts.rejected += refused;
      counts.dropped += taken - statuses.length - refused;
      counts.chunks += Number(ending !== undefined);
      await updateRow(tx, "run_stages", this.#stage, { result: JSON.stringify(counts) });
      if (ending) await markRead(tx, run.id, ending.ids);
      return { stored: ending ? 0 : this.#stored + taken };
    });
    // A model is never awaited under the lock, so that step stopped short of writing.
    if (suspects) {
      const found = await findParaphrases(suspects, { runtime, notice: (text) => runtime.log.warn({}, text) });
      return this.#store(findings, taken, ending, refused, found);
    }
    [this.counts, this.#stored, this.#progress.done] = [counts, stored, done];
  }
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
