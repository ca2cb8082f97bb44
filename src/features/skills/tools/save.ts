import { z } from "zod";
import { invalid } from "../../../base/errors.ts";
import { distinct } from "../../../base/lists.ts";
import { exposedNotice, masked, REDACTED } from "../../../base/secrets.ts";
import { count, quoted } from "../../../base/text.ts";
import type { Writer } from "../../../graph/writer.ts";
import { changeField, changeLine, defineOp, filled, limited, redacted } from "../../../ops/define.ts";
import { findNode, requireNode } from "../find-nodes.ts";
import { addLinks, listLinks, type NewSkillLink, removeLinks } from "../links.ts";
import type { SkillNode } from "../node.ts";
import { Keyring } from "../secrets/keyring.ts";
import { setVariables } from "../secrets/variables.ts";

import { requireVersion, versionsOf } from "../versions.ts";
import { addNodes, editNode, removeNode } from "../write-nodes.ts";
import { kindField, shownKind, storedKind } from "./fields.ts";

const list = (meaning: string): z.ZodOptional<z.ZodArray<z.ZodString>> =>
  z.array(z.string()).optional().describe(meaning);

const input = z.object({
  name: filled(limited("name")).describe("A script's is what skill_run imports"),
  kind: kindField.optional().describe("Needed for a new one. knowledge is a document"),
  description: redacted(limited("fact")).optional().describe("What it does, in the words one would search for"),
  body: limited("fact").optional().describe("Markdown, or a script's Python with any PEP 723 block"),
  signature: limited("fact").optional().describe("How a script is called"),
  variables: list("For an env: NAME=value to set, or NAME alone to remove"),
  newName: filled(limited("name")).optional().describe("Its new name"),
  contains: list("Names of its parts. A script's envs are loaded when it runs"),
  related: list("Names of related ones"),
  unlink: list("Names to remove its links to"),
  revert: z.int().min(1).optional().describe("Go back to the version of this number, as a new one"),
  remove: z.boolean().optional().describe("Remove it, with its links"),
});
type Input = z.output<typeof input>;

export const skillSave = defineOp({
  name: "skill_save",
  summary: "Save, link or remove a skill, document, Python script or environment.",
  guidance: "One that exists takes the fields that are given. Earlier versions are kept.",
  access: "agent",
  destructive: true,
  idempotent: true,
  cli: {
    command: "skill save",
    args: ["name"],
    file: "body",
    examples: [
      'slugify --kind script --description "Turns a title into a URL slug" --file slugify.py',
      'publishing --kind skill --description "How we publish a post" --contains slugify',
      "slugify --revert 1",
      "blog --kind env --variables BASE_URL=https://example.org",
    ],
  },
  input,
  output: z.object({
    change: changeField,
    name: z.string(),
    kind: kindField,
    status: z.enum(["added", "updated", "unchanged", "removed"]),
    linked: z.int().optional(),
    unlinked: z.int().optional(),
  }),

  async run(given, { graph, runtime, notice }) {
    const key = new Keyring(runtime);
    if (given.body && masked(given.body) !== given.body) notice(exposedNotice("A body"));
    return graph.write(async (tx) => {
      const { node, status } = await (given.remove
        ? remove(tx, given)
        : given.revert
          ? revert(tx, given)
          : save(tx, given, key));
      if (status === "added" && node.entity.name !== node.name)
        notice(`Something else has that name, so recall and Cypher show this as ${quoted(node.entity.name)}.`);
      return { name: node.name, kind: shownKind(node.row.kind), status, ...(await relink(tx, node, given)) };
    });
  },

  text({ change, name, kind, status, linked, unlinked }) {
    const links = [linked && `Added ${count(linked, "link")}.`, unlinked && `Removed ${count(unlinked, "link")}.`];
    const did = status !== "unchanged" && `The ${kind} ${quoted(name)} was ${status}.`;
    return [did, ...links, changeLine(change)].filter(Boolean).join(" ");
  },
});

interface Saved {
  node: SkillNode;
  status: "added" | "updated" | "unchanged" | "removed";
}

/** The node, for a field that goes with no other. */
function nodeFor(tx: Writer, field: keyof Input, { name, kind, ...others }: Input): Promise<SkillNode> {
  const stray = Object.entries(others).find(([other, value]) => other !== field && value !== undefined);
  if (stray) throw invalid(`Nothing was changed: ${field} does not go with ${stray[0]}.`, "Give only name and kind.");
  return requireNode(tx, name, storedKind(kind));
}

async function revert(tx: Writer, given: Input): Promise<Saved> {
  const node = await nodeFor(tx, "revert", given);
  const { description, body, signature } = requireVersion(node, await versionsOf(tx, node), given.revert);
  if (description === node.description && body === node.body && signature === node.row.signature)
    return { node, status: "unchanged" };
  return { node: await editNode(tx, node, { description, body, signature }), status: "updated" };
}

async function remove(tx: Writer, given: Input): Promise<Saved> {
  const node = await nodeFor(tx, "remove", given);
  await removeNode(tx, node);
  return { node, status: "removed" };
}

async function save(tx: Writer, given: Input, key: Keyring): Promise<Saved> {
  const { description, body, signature, newName, variables } = given;
  const name = given.name.trim();
  const known = await findNode(tx, name, storedKind(given.kind));
  const kind = known?.row.kind ?? storedKind(given.kind);
  if (!kind || (!known && newName !== undefined)) {
    throw invalid(
      `Nothing was changed: nothing named ${quoted(name)} has been saved.`,
      "Check the name with skill_get. To add it, give kind and no newName.",
    );
  }
  const stray =
    (body !== undefined && kind === "ENV" && "body") ||
    (signature !== undefined && kind !== "SCRIPT" && "signature") ||
    (variables !== undefined && kind !== "ENV" && "variables");
  if (stray) throw invalid(`Nothing was changed: the kind ${shownKind(kind)} has no ${stray}.`, "Leave it out.");

  if (known?.body && body?.includes(REDACTED) && masked(known.body) !== known.body) {
    throw invalid(
      `Nothing was changed: the body has ${REDACTED}, which would overwrite the key or password that skill_get masked.`,
      "Have the owner store it with `cairn secret set`, and read it from the environment instead.",
    );
  }

  const node = known ?? ((await addNodes(tx, [{ kind, name, description, body, signature }]))[0] as SkillNode);
  const varied = variables !== undefined && (await assign(tx, node, variables, key));
  if (!known) return { node, status: "added" };
  const differs = (text: string | undefined, old: string | null): boolean => text !== undefined && text !== old;
  const edited =
    differs(newName?.trim(), node.name) ||
    differs(description, node.description) ||
    differs(body, node.body) ||
    differs(signature, node.row.signature);
  if (!edited && !varied) return { node, status: "unchanged" };
  return { node: await editNode(tx, node, { name: newName, description, body, signature }), status: "updated" };
}

/** Returns whether anything changed. */
async function assign(tx: Writer, node: SkillNode, lines: readonly string[], key: Keyring): Promise<boolean> {
  const unset = lines.filter((line) => !line.includes("="));
  const going = node.variables.filter(({ name }) => unset.includes(name));
  tx.remove("variables", going);
  const pairs = lines.filter((line) => line.includes("=")).map((line) => line.split(/=(.*)/s, 2));
  const rows = await setVariables(tx, node, Object.fromEntries(pairs), { key, merge: true });
  return going.length > 0 || rows.some((row) => row.origin === tx.changeId);
}

async function relink(
  tx: Writer,
  from: SkillNode,
  { contains = [], related = [], unlink = [] }: Input,
): Promise<{ linked?: number; unlinked?: number }> {
  let unlinked = 0;
  for (const name of unlink) unlinked += await removeLinks(tx, { from, to: await requireNode(tx, name) });
  const held = new Set((await listLinks(tx, { from })).map(({ type, to }) => `${type} ${to.entity.id}`));
  const links: NewSkillLink[] = [];
  for (const [type, names] of [["CONTAINS", contains] as const, ["RELATE_TO", related] as const]) {
    for (const name of distinct(names)) {
      const to = await requireNode(tx, name);
      if (!held.has(`${type} ${to.entity.id}`)) links.push({ from, to, type });
      held.add(`${type} ${to.entity.id}`);
    }
  }
  await addLinks(tx, links);
  return { linked: links.length || undefined, unlinked: unlinked || undefined };
}
