import type { Usage } from "./usage.ts";

/** US dollars for a million tokens. */
export interface Price {
  input: number;
  output: number;
}

/** Input includes what was read from the provider's cache or written to it, and output includes reasoning. */
type Tokens = Pick<Usage, "inputTokens" | "outputTokens" | "cachedReadTokens" | "cachedWriteTokens">;

export interface Listing {
  /** US dollars, or null for a model with no known price. */
  costOf(tokens: Tokens): number | null;
  /** The tokens that a prompt and its reply may have together. */
  context?: number;
}

interface ListedModel {
  provider: string;
  model: string;
  baseUrl?: string;
  /** The owner's, which overrides the list price. */
  price?: Price;
}

/** From the data that is bundled with genai-prices. A server that it does not know is taken for a gateway to the provider. */
export async function listingOf({ provider, model, baseUrl, price }: ListedModel): Promise<Listing> {
  const { calcPrice, findProvider } = await import("@pydantic/genai-prices");
  const providerId = (baseUrl && findProvider({ providerApiUrl: baseUrl })?.id) || provider;
  return {
    context: calcPrice({}, model, { providerId })?.model.context_window,
    costOf({ inputTokens, outputTokens, cachedReadTokens = 0, cachedWriteTokens = 0 }) {
      if (price) return (inputTokens * price.input + outputTokens * price.output) / 1e6;
      const usage = {
        // Some servers count cached tokens apart, and the library refuses a part that exceeds its whole.
        input_tokens: Math.max(inputTokens, cachedReadTokens + cachedWriteTokens),
        output_tokens: outputTokens,
        cache_read_tokens: cachedReadTokens,
        cache_write_tokens: cachedWriteTokens,
      };
      return calcPrice(usage, model, { providerId })?.total_price ?? null;
    },
  };
}
