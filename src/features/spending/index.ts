import type { Feature } from "../../ops/feature.ts";
import { modelUsage } from "./tables.ts";

export * from "./usage.ts";

export const spending: Feature = { tables: [modelUsage] };
