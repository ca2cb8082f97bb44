import { groupBy } from "../../../base/lists.ts";
import { head } from "../../../base/text.ts";
import type { Embedder, Need } from "../../../models/models.ts";
import type { Reserve, Spent } from "../../../models/usage.ts";
import type { ClaimedText, EmbeddedText } from "./queue.ts";

/** No model reads more of a text than this. */
const LONGEST_TEXT = 8000;
const HARMLESS = "A short sentence.";

/**
 * Embeds each distinct text once, leaving out the vector of any that the model refuses. A failure is a text's fault only
 * if a harmless one gets through straight after; otherwise the model is down, and this throws.
 */
export async function embedClaims(
  embedder: Embedder,
  claims: ClaimedText[],
  need: Need,
  signal: AbortSignal,
  spent: Spent,
  reserve?: Reserve,
): Promise<EmbeddedText[]> {
  const most =
    reserve && (await embedder.mostFor?.(claims.flatMap(({ text }) => [head(text, LONGEST_TEXT), HARMLESS])));
  if (most) await reserve?.(most, signal);
  const attempt = async (some: ClaimedText[]): Promise<EmbeddedText[]> => {
    const byText = [...groupBy(some, ({ text }) => head(text, LONGEST_TEXT))];
    const texts = byText.map(([text]) => text);
    const vectors = await embedder.embed(texts, need, signal, spent);
    return byText.flatMap(([, same], index) => same.map((claim) => ({ ...claim, vector: vectors[index] })));
  };
  try {
    return await attempt(claims);
  } catch {
    signal.throwIfAborted();
    await embedder.embed([HARMLESS], need, signal, spent);
    // The second try tells a bad text from an outage that has just ended.
    if (claims.length === 1) return attempt(claims).catch((error) => (signal.aborted ? Promise.reject(error) : claims));
    const half = Math.ceil(claims.length / 2);
    const first = await embedClaims(embedder, claims.slice(0, half), need, signal, spent);
    return [...first, ...(await embedClaims(embedder, claims.slice(half), need, signal, spent))];
  }
}
