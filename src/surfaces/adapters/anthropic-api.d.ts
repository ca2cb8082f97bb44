import type { BetaRunnableTool } from "@anthropic-ai/sdk/lib/tools/BetaRunnableTool";
import type { BetaMemoryTool20250818Command } from "@anthropic-ai/sdk/resources/beta";
import type { Cairn, CairnError } from "../library/api.d.ts";

export interface MemoryToolOptions {
  /** Whose files they are, as `forUser` takes it. */
  user: string;
  /** How long a command waits for each call to Cairn. Default: 5000. */
  timeoutMs?: number;
  /** Told when Cairn fails or does not answer. Claude is told too. Default: a line on stderr. */
  onError?(error: CairnError): void;
}

/** Claude's memory tool, for the SDK's `toolRunner`. Its files are sources in this user's project. */
export declare function cairnMemoryTool(
  cairn: Cairn,
  options: MemoryToolOptions,
): BetaRunnableTool<BetaMemoryTool20250818Command>;
