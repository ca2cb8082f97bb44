/** The signals that ask a process to end. */
export const END_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

const cleanUps = new Set<() => void>();

function stopListening(): void {
  for (const signal of END_SIGNALS) process.off(signal, end);
}

function end(signal: NodeJS.Signals): void {
  // Whoever else listens decides whether the process ends.
  if (process.listenerCount(signal) > 1) return;
  try {
    for (const cleanUp of cleanUps) cleanUp();
  } finally {
    stopListening();
    process.kill(process.pid, signal);
  }
}

/** Runs `cleanUp` before a signal, such as Ctrl-C, ends the process. Gives the way to withdraw it. */
export function beforeSignalEnds(cleanUp: () => void): () => void {
  if (cleanUps.size === 0) for (const signal of END_SIGNALS) process.prependListener(signal, end);
  cleanUps.add(cleanUp);
  return () => {
    cleanUps.delete(cleanUp);
    if (cleanUps.size === 0) stopListening();
  };
}
