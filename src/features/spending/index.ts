import type { Feature } from "../../ops/feature.ts";
import { modelUsage } from "./tables.ts";

export { Reservation } from "./reservation.ts";
export * from "./usage.ts";

export const spending: Feature = { tables: [modelUsage] };
