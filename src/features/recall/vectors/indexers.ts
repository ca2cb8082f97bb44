import type { Database } from "../../../db/database.ts";
import type { View } from "../../../graph/view.ts";
import type { BackgroundTask } from "../../../ops/background.ts";
import { defineService } from "../../../ops/services.ts";
import { languagesOf } from "../indexes/languages.ts";
import type { Indexer } from "./indexer.ts";
import { extendGraph, isGraphBehind } from "./neighbours.ts";
import { reading } from "./projects.ts";
import { backlogOf } from "./queue.ts";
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
    let working = this.usual;
    return {
      goal: () => `vectors of ${this.#all.map(({ embedder }) => embedder.id).join(" or ")}`,
      step: async (name) => {
        const found = await reading(this.#db, name, async (view) => {
          const indexer = await this.of(view);
          return { indexer, behind: await isBehind(view, indexer.embedder.id) };
        });
        if (!found) return false;
        const { indexer, behind } = found;
        // Other projects do not wait for a download, nor for one that fails.
        if (behind && indexer !== this.usual && !indexer.fetch()) return "later";
        working = indexer;
        const embedded = behind && (await indexer.pass(name)).claimed > 0;
        return (await extendGraph(this.#db, name, indexer.embedder.id)) || embedded || (behind && "later");
      },
      isDone: async (view) => {
        const model = (await this.of(view)).embedder.id;
        return !(await isBehind(view, model)) && !(await isGraphBehind(view, model));
      },
      paused: (error) => {
        working.problem = error.message;
      },
    };
  }
}

/** Whether any document lacks a vector, even one that another process has claimed or the model has refused. */
async function isBehind(view: View, model: string): Promise<boolean> {
  const { waiting, refused } = await backlogOf(view, await findSet(view, model));
  return waiting + refused > 0;
}

/** Undefined if embeddings are off. */
export const indexerService = defineService<Indexers | undefined>("indexer");
