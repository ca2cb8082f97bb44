let noted: Set<string> | undefined;

/**
 * Marks words of an operation's `text` that its result does not hold: what the result means, or what to do next.
 * Some clients show a model the result alone, so MCP repeats these words there. They must make sense by themselves.
 */
export function hint(words: string): string {
  noted?.add(words);
  return words;
}

/** A text, and the hints that were marked while it was written. `write` does not wait, so no other text comes between. */
export function withHints(write: () => string): { text: string; hints: string[] } {
  noted = new Set();
  try {
    return { text: write(), hints: [...noted] };
  } finally {
    noted = undefined;
  }
}
