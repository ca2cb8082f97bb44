export { brief } from "./brief.ts";
export { forPrompt } from "./for-prompt.ts";
export { entityNames, projectMarks } from "./lookups.ts";
export { prompts } from "./prompts.ts";
export { resources, templates } from "./resources.ts";
