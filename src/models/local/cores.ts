import { availableParallelism, cpus, totalmem } from "node:os";

/** With less, a second copy of a model might crowd out something else. */
const ROOMY_BYTES = 2 * 2 ** 30;

export const coresOfAModel = (): number => Math.min(4, Math.ceil(availableParallelism() / 2));

/** The milliseconds so far that the machine's cores were idle or ran this process. */
function unclaimedMs(): number {
  const { user, system } = process.cpuUsage();
  return cpus().reduce((sum, { times }) => sum + times.idle, (user + system) / 1000);
}

/** Starts to watch the machine. The result says whether, since then, others have left room for two models at once. */
export function watchForRoom(): () => boolean {
  const [since, before] = [performance.now(), unclaimedMs()];
  return () => {
    const cores = Math.min(availableParallelism(), (unclaimedMs() - before) / (performance.now() - since));
    const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
    return cores >= coresOfAModel() * 1.5 && memory >= ROOMY_BYTES;
  };
}
