import { setMaxListeners } from "node:events";
import { messageOf } from "../../base/errors.ts";
import type { Log } from "../../base/log.ts";
import { modelError } from "../errors.ts";
import { batchesOf } from "../local/batches.ts";
import { Crew } from "../local/crew.ts";
import { TaskFailure } from "../local/thread.ts";
import type { ModelOnDisk, ModelTask, Tasks } from "../local/worker.ts";
import { type Embedding, type Errand, type Need, purposeOf, type Sharing } from "../models.ts";
import { stopped } from "../waiting.ts";
import { type Listener, listen } from "./listener.ts";
import { PATIENCE_MS, Peer } from "./peer.ts";
import { Places } from "./places.ts";
import type { Work } from "./wire.ts";

/** Whichever process asks, so that no caller waits for another's documents. */
const PRIORITY = { query: 3, load: 2, awaited: 2, rerank: 1, document: 0 };
/** A process that only stood in for an older one gives its models' memory back after this long without work. */
const STAND_IN_MS = 60_000;

/**
 * Runs models' tasks in the oldest process that serves and answers, which may be this one. Every process sees the same
 * order, so they agree without an election. A task names its model and changes nothing, so it can be asked again of the next.
 */
export class Runner {
  readonly #sharing: Sharing;
  readonly #places: Places | undefined;
  readonly #peers = new Map<string, Peer>();
  #listener: Listener | undefined;
  #own: { crew: Crew; idle: NodeJS.Timeout } | undefined;
  #running = 0;
  #closed = false;

  constructor(sharing: Sharing, home: string, log: Log, errand: Errand) {
    this.#sharing = sharing;
    this.#places = sharing === "alone" ? undefined : new Places(home);
    if (!this.#places || sharing !== "host") return;
    try {
      this.#listener = listen(this.#places, (work, signal) =>
        work.task === "errand" ? errand(work.input, signal) : this.#runHere(work, signal),
      );
    } catch (cause) {
      log.debug({}, `Other processes cannot use this one's models. ${messageOf(cause)}`);
    }
  }

  /** Gives the name of the runtime. */
  load(model: ModelOnDisk): Promise<string> {
    return this.#run({ task: "load", input: { model }, priority: PRIORITY.load });
  }

  async embed(model: ModelOnDisk, texts: readonly string[], need: Need, signal: AbortSignal): Promise<Embedding[]> {
    const embeddings: Embedding[] = [];
    const embedAt = async (places: number[]): Promise<void> => {
      const input = { model, texts: places.map((place) => texts[place] as string), purpose: purposeOf(need) };
      const encoded = await this.#run({ task: "embed", input, priority: PRIORITY[need] }, signal);
      for (const [row, { vector, byWord }] of encoded.entries())
        embeddings[places[row] as number] = Object.assign(vector, { byWord });
    };
    await Promise.all(batchesOf(texts).map(embedAt));
    return embeddings;
  }

  score(model: ModelOnDisk, query: string, texts: readonly string[], signal: AbortSignal): Promise<number[]> {
    const priority = PRIORITY.rerank;
    return Promise.all(
      texts.map((text) => this.#run({ task: "score", input: { model, query, text }, priority }, signal)),
    );
  }

  async #run<Task extends ModelTask>(
    work: Work<Task>,
    signal?: AbortSignal,
  ): Promise<Awaited<ReturnType<Tasks[Task]>>> {
    type Value = Awaited<ReturnType<Tasks[Task]>>;
    // Each task of a call listens to the one signal.
    if (signal) setMaxListeners(0, signal);
    for (const name of this.#elders()) {
      if (this.#closed || signal?.aborted) throw stopped();
      const reply = await this.#peer(name).ask(work, signal);
      if (reply && "failure" in reply) throw new TaskFailure(reply.failure);
      if (reply) return reply.value as Value;
    }
    if (this.#sharing === "guest")
      throw modelError("model_not_served", "No running Cairn serves the model.", "Start one, such as: cairn serve");
    return (await this.#runHere(work, signal)) as Value;
  }

  async close(): Promise<void> {
    this.#closed = true;
    // First, so that others see this process go, and not its thread fail.
    this.#listener?.close();
    for (const peer of this.#peers.values()) peer.close();
    await this.#unload();
  }

  #elders(): string[] {
    const own = this.#listener?.name;
    return this.#places?.names().filter((name) => !own || name < own) ?? [];
  }

  #peer(name: string): Peer {
    const known = this.#peers.get(name);
    if (known && !known.gone) return known;
    for (const [other, { gone }] of this.#peers) if (gone) this.#peers.delete(other);
    const places = this.#places as Places;
    const patience = this.#sharing === "guest" ? PATIENCE_MS.guest : PATIENCE_MS.usual;
    const peer = new Peer(places.address(name), patience, (error) => places.removeIfDead(name, error));
    this.#peers.set(name, peer);
    return peer;
  }

  async #runHere({ task, input, priority }: Work, signal?: AbortSignal): Promise<unknown> {
    if (this.#closed || signal?.aborted) throw stopped();
    if (!this.#own?.crew.alive) {
      void this.#unload();
      const idle = setTimeout(() => this.#running === 0 && this.#elders().length > 0 && this.#unload(), STAND_IN_MS);
      this.#own = { crew: new Crew(), idle: idle.unref() };
    }
    const { crew, idle } = this.#own;
    this.#running++;
    try {
      return await (priority === PRIORITY.document
        ? crew.share(task, input, signal)
        : crew.run(task, input, priority, signal));
    } finally {
      this.#running--;
      idle.refresh();
    }
  }

  async #unload(): Promise<void> {
    clearTimeout(this.#own?.idle);
    await this.#own?.crew.close();
  }
}
