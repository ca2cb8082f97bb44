/** What one call of a model took. */
export interface Usage {
  provider: string;
  model: string;
  inputTokens: number;
  outputTokens: number;
  reasoningTokens?: number;
  cachedReadTokens?: number;
  cachedWriteTokens?: number;
  durationMs: number;
  /** US dollars, or null for a model with no known price. */
  cost: number | null;
}

export type Spent = (usage: Usage) => void;

/** Asked before a paid call is sent, with the most that it can take. It throws if the call may not be made. */
export type Reserve = (most: Usage, signal: AbortSignal) => Promise<void>;
