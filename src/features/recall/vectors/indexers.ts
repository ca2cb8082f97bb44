import type { Database } from "../../../db/database.ts";
import type { View } from "../../../graph/view.ts";
import type { BackgroundTask } from "../../../ops/background.ts";
import { defineService } from "../../../ops/services.ts";
import { languagesOf } from "../indexes/languages.ts";
import type { Indexer } from "./indexer.ts";
import { extendGraph } from "./neighbours.ts";
import { reading, survey } from "./projects.ts";
import { findSet } from "./store.ts";

/** The share of a project's texts in other languages at which it takes the multilingual model, and down to which it keeps it. */
const FOREIGN = { takes: 0.25, keeps: 0.05 };

/** A process's indexers, and which of them each project uses. */
export class Indexers {
  readonly usual: Indexer;
  readonly #multilingual: Indexer | undefined;
  readonly #all: Indexer[];
  readonly #db: Database;

  constructor(db: Database, usual: Indexer, multilingual?: Indexer) {
    this.#db = db;
    this.usual = usual;
    this.#multilingual = multilingual;
    this.#all = multilingual ? [usual, multilingual] : [usual];
  }

  /** The project's indexer. Its `embedder` is the model of the project's vectors. */
  async of(view: View): Promise<Indexer> {
    const multilingual = this.#multilingual;
    if (!multilingual) return this.usual;
    const { foreign } = await languagesOf(view);
    if (foreign < FOREIGN.keeps) return this.usual;
    return foreign >= FOREIGN.takes || (await findSet(view, multilingual.embedder.id)) ? multilingual : this.usual;
  }

  /** The same by the project's name, outside any transaction. */
  async named(project: string): Promise<Indexer> {
    return (this.#multilingual && (await reading(this.#db, project, (view) => this.of(view)))) ?? this.usual;
  }

  async close(): Promise<void> {
    await Promise.all(this.#all.map((indexer) => indexer.close()));
  }

  /** From now on the process embeds what waits, and extends the database's own index. */
  inBackground(): BackgroundTask {
    for (const indexer of this.#all) indexer.started = true;
    /** The model and sequence at which each project's graph was last found complete. */
    const graphed = new Map<string, string>();
    const chosen = new Map<string, { counter: number; indexer: Indexer }>();
    const found = new Map<string, { indexer: Indexer; behind: boolean; mark: string }>();
    let working = this.usual;
    return {
      due: async () => {
        found.clear();
        for (const indexer of this.#all) {
          const model = indexer.embedder.id;
          for (const { name, counter, behind, sequence } of await survey(this.#db, model)) {
            if (chosen.get(name)?.counter !== counter) chosen.set(name, { counter, indexer: await this.named(name) });
            if (chosen.get(name)?.indexer !== indexer) continue;
            // Other projects do not wait for a download, nor for one that fails.
            if (behind && indexer !== this.usual && !indexer.fetch()) continue;
            found.set(name, { indexer, behind, mark: `${model} ${sequence}` });
          }
        }
        return [...found].flatMap(([name, { behind, mark }]) => (behind || graphed.get(name) !== mark ? name : []));
      },
      step: async (name) => {
        const { indexer = this.usual, behind = false, mark = "" } = found.get(name) ?? {};
        working = indexer;
        const embedded = behind && (await indexer.pass(name)).claimed > 0;
        if (graphed.get(name) === mark) return embedded;
        if (await extendGraph(this.#db, name, indexer.embedder.id)) return true;
        graphed.set(name, mark);
        return embedded;
      },
      paused: (error) => {
        working.problem = error.message;
      },
    };
  }
}

/** Undefined if embeddings are off. */
export const indexerService = defineService<Indexers | undefined>("indexer");
