export const WARM_UP_CALLS = 10;
export const TIMED_CALLS = 300;
export const TIME_LIMIT_SECONDS = 12;

/** Calls a tool with each input in turn: a warm-up, then timed calls until the inputs or the time run out. */
export async function timeCalls(server, tool, inputs) {
  for (const input of inputs.slice(0, WARM_UP_CALLS)) await server.call(tool, input);
  const deadline = performance.now() + TIME_LIMIT_SECONDS * 1000;
  const calls = [];
  for (const input of inputs.slice(WARM_UP_CALLS)) {
    calls.push(await server.call(tool, input));
    if (performance.now() > deadline) break;
  }
  return calls;
}

/** Of `{ms}` samples, by nearest rank. */
export function percentile(samples, rank) {
  const sorted = samples.map(({ ms }) => ms).sort((a, b) => a - b);
  return sorted[Math.ceil((sorted.length * rank) / 100) - 1];
}

export const median = (samples) => percentile(samples, 50);

export async function cpuTime(call) {
  const before = process.cpuUsage();
  await call();
  const { user, system } = process.cpuUsage(before);
  return { ms: (user + system) / 1000 };
}
