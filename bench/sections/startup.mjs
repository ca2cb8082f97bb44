// The time from spawning a server to its `initialize` reply.
import { against, count } from "../report.mjs";
import { median } from "../timing.mjs";

const SIZE = 100_000;
const STARTS = 11;

export async function startup(workspace) {
  const stores = await workspace.stores(SIZE);
  const profile = { start: () => workspace.startProfile(stores), samples: [] };
  const native = { start: () => workspace.startNative(stores), samples: [] };
  const official = { start: () => workspace.startOfficial(stores), samples: [] };

  for (let round = 0; round <= STARTS; round++) {
    for (const { start, samples } of [profile, native, official]) {
      const server = await start();
      await server.close();
      // The first round only fills the file cache.
      if (round > 0) samples.push({ ms: server.startMs });
    }
  }

  const row = (name, { samples }) =>
    against(`start to the \`initialize\` reply, ${name}`, {
      cairn: median(samples),
      official: median(official.samples),
      unit: "ms",
      times: 1 / 1.3,
    });
  return {
    rows: [row("memory profile", profile), row("native tools", native)],
    notes: [`Start-up is the median of ${STARTS} starts, taken in turns, with ${count(SIZE)} entities stored.`],
  };
}
