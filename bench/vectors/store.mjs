/** Opens a store in this process, with `vectorOf` standing in for the default model, for as long as `work` takes. */
export async function withStore({ internals, real, home }, db, vectorOf, work) {
  const { App, indexerService, loadSettings, makeFilter, nearest, operations, plainLog, reading } = internals;
  const log = plainLog("warn");
  const app = await App.open(loadSettings({ home, db, embeddings: "none" }, {}), {}, log);
  const { runtime } = app;
  runtime.models.embedder = { id: real.model, embed: async (texts) => texts.map(vectorOf) };
  const caller = { client: "bench", connection: "bench", role: "owner" };

  async function call(name, input = {}) {
    const op = operations.find((known) => known.name === name);
    return (await app.call(op, input, { caller })).result;
  }

  function nearestFacts(vector, most) {
    return reading(runtime.db, runtime.defaultProject, async (view) => {
      const startedAt = performance.now();
      const query = { model: real.model, vector, cache: runtime.use(indexerService).cache };
      const found = await nearest(view, query, await makeFilter(view, { kinds: ["fact"] }), most);
      return { ms: performance.now() - startedAt, found: found.map(({ id }) => view.publicId("fact", id)) };
    });
  }

  try {
    return await work({ call, nearestFacts });
  } finally {
    await app.close();
  }
}
