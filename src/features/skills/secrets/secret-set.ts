import { z } from "zod";
import { invalid } from "../../../base/errors.ts";
import { quoted } from "../../../base/text.ts";
import { cleanFiles, isScrubPending } from "../../../db/scrub.ts";
import { changeField, changeLine, defineOp, filled, limited } from "../../../ops/define.ts";
import { nodesNamed } from "../find-nodes.ts";
import { addNodes } from "../write-nodes.ts";
import { Keyring } from "./keyring.ts";
import { setVariables } from "./variables.ts";

export const secretSet = defineOp({
  name: "secret_set",
  summary: "Store a secret in an environment, so that it never passes through a model.",
  guidance:
    "The variable is secret whatever its name. A new environment is created. To remove one: cairn skill save ENV --variables NAME",
  access: "owner",
  idempotent: true,
  cli: {
    command: "secret set",
    args: ["env", "name"],
    unseen: "value",
    examples: ["github GITHUB_TOKEN", "deploy SSH_KEY --as-owner < id_ed25519"],
  },
  input: z.object({
    env: filled(limited("name")).describe("The environment's name"),
    name: filled(limited("name")).describe("The variable's name"),
    value: z.string().min(1, "must not be empty").describe("The secret"),
  }),
  output: z.object({
    change: changeField,
    env: z.string(),
    name: z.string(),
    created: z.boolean().describe("Whether the environment is new"),
  }),

  async run({ env, name, value }, { graph, runtime, notice }) {
    const key = new Keyring(runtime);
    let wasPublic = false;
    const result = await graph.write(async (tx) => {
      const found = (await nodesNamed(tx, "ENV", [env.trim()])).get(env.trim());
      const [node] = found ? [found] : await addNodes(tx, [{ kind: "ENV", name: env, description: "" }]);
      if (!node) throw invalid(`${quoted(env)} cannot name an environment.`, "Choose another name.");
      const old = node.variables.find((row) => row.name === name);
      const rows = await setVariables(tx, node, { [name]: value }, { key, merge: true, secret: [name] });
      const changed = rows.find((row) => row.name === name)?.sealed !== old?.sealed;
      if (found && changed) tx.edit("skill_nodes", node.row, { updated_at: tx.now });
      wasPublic = Boolean(old?.value);
      if (key.warning) notice(key.warning);
      return { env: node.name, name, created: !found };
    });
    if (wasPublic) notice(`${name} was not secret before. Backups and exports from then have its value unencrypted.`);
    if (wasPublic || (await runtime.db.read(isScrubPending))) await cleanFiles(runtime.db, notice);
    return result;
  },

  text: ({ change, env, name, created }) =>
    `${name} is set in ${created ? "the new environment " : ""}${quoted(env)}. ${changeLine(change)}`,
});
