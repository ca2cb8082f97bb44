import type { Feature } from "../../ops/feature.ts";
import { briefingView } from "./briefing.ts";
import { context as contextOp } from "./context.ts";

export { brief } from "./brief.ts";
export { forPrompt } from "./for-prompt.ts";
export { entityNames, projectMarks } from "./lookups.ts";
export { prompts } from "./prompts.ts";
export { resources, templates } from "./resources.ts";

export const context: Feature = { commands: [contextOp, briefingView] };
