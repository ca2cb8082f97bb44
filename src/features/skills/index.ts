import type { Feature } from "../../ops/feature.ts";
import type { checkAll } from "./checks.ts";
import { secretRekey } from "./secrets/secret-rekey.ts";
import { secretSet } from "./secrets/secret-set.ts";
import { skillTables } from "./tables.ts";
import { INSTRUCTIONS } from "./tools/fields.ts";
import { skillGet } from "./tools/get.ts";
import { skillPin, skillUnpin } from "./tools/pin.ts";
import { skillRun } from "./tools/run.ts";
import { skillSave } from "./tools/save.ts";
import { skillNode } from "./views/detail.ts";
import { skillNodes } from "./views/list.ts";
import { skillRuns } from "./views/runs.ts";

export * from "./compose/compose.ts";
export * from "./find-nodes.ts";
export { pinOver } from "./guard.ts";
export * from "./links.ts";
export * from "./node.ts";
export * from "./run/index.ts";
export { Keyring, type KeySource } from "./secrets/keyring.ts";
export { lockedNotice } from "./secrets/locked.ts";
export { Redactor } from "./secrets/redactor.ts";
export * from "./secrets/variables.ts";
export * from "./versions.ts";
export * from "./write-nodes.ts";

/** For `cairn doctor`: uv, the sandbox and the key for secrets. `db` is absent if the store cannot be read. */
export const checkSkills: typeof checkAll = async (...given) => (await import("./checks.ts")).checkAll(...given);

export const skills: Feature = {
  toolset: { name: "skills", tools: [skillSave, skillGet, skillRun], instructions: INSTRUCTIONS },
  commands: [skillPin, skillUnpin, secretSet, secretRekey, skillNodes, skillNode, skillRuns],
  tables: skillTables,
};
