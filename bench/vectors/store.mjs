/**
 * Opens a store in this process, for as long as `work` takes. `vectorOf` stands in for the default model, except that
 * an `embedder` is given the queries.
 */
export async function withStore({ internals, real, home, embedder }, db, vectorOf, work) {
  const { App, indexerService, loadSettings, makeFilter, nearest, operations, plainLog, reading } = internals;
  const log = plainLog("warn");
  const app = await App.open(loadSettings({ home, db, embeddings: "none" }, {}), {}, log);
  const { runtime } = app;
  runtime.models.embedder = {
    id: real.model,
    scale: real.scale,
    whereabouts: () => "disk",
    embed: async (texts, purpose) =>
      embedder && purpose === "query" ? embedder.embed(texts, purpose) : texts.map(vectorOf),
  };
  const caller = { client: "bench", connection: "bench", role: "owner" };

  async function call(name, input = {}) {
    const op = operations.find((known) => known.name === name);
    return (await app.call(op, input, { caller })).result;
  }

  const cache = () => runtime.use(indexerService).usual.cache;

  /** As `index` does, without its search for outdated facts. */
  async function embed() {
    while ((await runtime.use(indexerService).usual.pass(runtime.defaultProject, { most: 5000 })).claimed > 0);
    await runtime.db.optimize();
  }

  function nearestFacts(vector, most) {
    return reading(runtime.db, runtime.defaultProject, async (view) => {
      const startedAt = performance.now();
      const query = { model: real.model, scale: real.scale, vector, cache: cache() };
      const found = await nearest(view, query, await makeFilter(view, { kinds: ["fact"] }), most);
      return { ms: performance.now() - startedAt, found: found.map(({ id }) => view.publicId("fact", id)) };
    });
  }

  /** Waits for the cells, whose making does not keep a process alive. */
  function sorted() {
    const alive = setInterval(() => {}, 1000);
    return cache()
      .sorted()
      .finally(() => clearInterval(alive));
  }

  try {
    return await work({ call, embed, nearestFacts, sorted });
  } finally {
    await app.close();
  }
}
