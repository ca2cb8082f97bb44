import { isDeepStrictEqual } from "node:util";
import { CairnError } from "../../../../base/errors.ts";
import { distinct, groupBy } from "../../../../base/lists.ts";
import { quoted } from "../../../../base/text.ts";
import { observation, relation } from "../../../../graph/facts.ts";
import { rejectionsOf, rejectionsOfFacts, wordingOf } from "../../../../graph/rejections.ts";
import { PINNED } from "../../../../graph/schema.ts";
import type { Writer } from "../../../../graph/writer.ts";
import {
  addLinks,
  addNodes,
  editNode,
  type Keyring,
  listLinks,
  type NewSkillLink,
  type NodePatch,
  nodeById,
  nodesById,
  nodesCalled,
  type SkillNode,
  setVariables,
} from "../../../skills/index.ts";
import type { ImportTotals, StoreBatch } from "../../import-batch.ts";
import { noTotals } from "../../import-lines.ts";
import type { Position } from "../../import-record.ts";
import { type Amounts, noAmounts, skippedAt } from "../../import-summary.ts";
import type { LinkRecord, NodeRecord } from "./records.ts";

interface StoreOptions {
  key: Keyring;
  patterns?: readonly string[];
  dryRun?: boolean;
  notice(text: string): void;
}

type Totals = ImportTotals & { edited: Amounts };
const REJECTED = "the owner rejected it";
const lines = (text = ""): string => text.replace(/\r\n?/g, "\n");

/** What the record says otherwise than the node. Its name stays, since code may import a script by it. */
function differences({ node }: NodeRecord, { description, body, row }: SkillNode): NodePatch {
  return {
    ...(node.description !== description && { description: node.description }),
    ...(lines(node.body) !== lines(body) && { body: node.body }),
    ...((node.signature ?? "") !== (row.signature ?? "") && { signature: node.signature }),
    ...(!isDeepStrictEqual(node.extras, JSON.parse(row.extras ?? "{}")) && { extras: node.extras }),
  };
}

/** Stores the batches of one import of skills. */
export class SkillStore {
  readonly #options: StoreOptions;
  /** The stored id of each node that has been read. A dry run rolls its batches back, but not this. */
  readonly #ids = new Map<string, string>();

  constructor(options: StoreOptions) {
    this.#options = options;
  }

  readonly store: StoreBatch = async (tx, batch) => {
    const totals: Totals = { ...noTotals(), edited: noAmounts() };
    for (const { record, ...at } of batch) {
      const problem = record.kind === "skill-node" && (await this.#node(tx, record, totals).catch(tooLarge));
      if (problem) totals.rejected.push(skippedAt(at, problem));
    }
    const links = batch.flatMap(({ record, ...at }) => (record.kind === "skill-link" ? { ...record, at } : []));
    await this.#links(tx, links, totals);
    return totals;
  };

  /** Returns why it was left out, if it was. */
  async #node(tx: Writer, record: NodeRecord, totals: Totals): Promise<string | undefined> {
    const { kind, name, outsideId, description, body } = record.node;
    const namesakes = async (called: string): Promise<SkillNode[]> =>
      (await nodesCalled(tx, [called])).filter((other) => other.row.kind === kind && other.name === called);
    const [same, rivals] = [await nodeById(tx, outsideId), await namesakes(name)];
    if (same && same.row.kind !== kind) return `its id is that of ${quoted(same.name)}, which is of another type`;
    const twin = same || !record.byContent ? undefined : rivals.find((other) => lines(other.body) === body);
    const known = same ?? twin;
    if (known) this.#ids.set(outsideId, known.row.outside_id);
    if (known) return this.#update(tx, record, known, same ? differences(record, same) : {}, totals);

    if (this.#options.dryRun && this.#ids.has(outsideId)) return void totals.known.entities++;
    let free = name;
    for (let n = 1; kind !== "KNOWLEDGE" && (await namesakes(free)).length > 0; n++)
      free = n === 1 ? record.otherName : `${record.otherName} ${n}`;
    const texts = distinct([description || null, body || null]);
    const said = texts.map((text) => {
      const claim = { text, predicate: null };
      return { ...claim, about: free, subject_id: null, object: null, object_id: null, wording: wordingOf(claim) };
    });
    if ((await rejectionsOf(tx, said)).flat().length > 0) return REJECTED;
    const [node] = await addNodes(tx, [{ ...record.node, name: free }], { imported: true });
    if (node) await this.#addVariables(tx, record, node);
    if (free !== name) this.#options.notice(`The name ${quoted(name)} is taken, so this one is ${quoted(free)}.`);
    this.#ids.set(outsideId, outsideId);
    totals.added.entities++;
    totals.added.observations += Number(!!description) + Number(!!body);
    return undefined;
  }

  /** Of two versions, the later wins. */
  async #update(
    tx: Writer,
    record: NodeRecord,
    node: SkillNode,
    patch: NodePatch,
    totals: Totals,
  ): Promise<string | undefined> {
    const { updatedAt = 0 } = record.node;
    const texts = distinct([patch.description, patch.body]);
    const differs = Object.keys(patch).length > 0;
    if (differs && updatedAt <= node.row.updated_at) return `the stored ${quoted(node.name)} differs, and is newer`;
    if (differs) {
      const facts = await tx.find("facts", "id", distinct([node.row.description_id, node.row.body_id]));
      if (facts.some(({ standing }) => standing === PINNED)) return `the stored ${quoted(node.name)} is pinned`;
      const claims = texts.map((text) => observation(node.entity, text));
      if ((await rejectionsOfFacts(tx, claims)).flat().length > 0) return REJECTED;
      await editNode(tx, node, { ...patch, updatedAt });
    }
    const gained = await this.#addVariables(tx, record, node);
    totals[differs || gained ? "edited" : "known"].entities++;
    totals.edited.observations += texts.length;
    totals.known.observations += (["description", "body"] as const).filter(
      (key) => node[key] && !(key in patch),
    ).length;
    return undefined;
  }

  /** Only those that it lacks: a value set here since may have replaced the old one on purpose. */
  async #addVariables(tx: Writer, { variables = [], secret }: NodeRecord, node: SkillNode): Promise<boolean> {
    const { key, patterns, dryRun, notice } = this.#options;
    for (const [name, value] of variables) {
      const kept = node.variables.find((row) => row.name === name);
      if (kept && value !== (kept.sealed === null ? kept.value : key.open(name, kept.sealed)))
        notice(`Left out ${quoted(name)} of ${quoted(node.name)}, which keeps the value that it has here.`);
    }
    const lacking = variables.filter(([name]) => !node.variables.some((row) => row.name === name));
    // Sealing may make the key's file, which a dry run must not.
    if (lacking.length > 0 && !dryRun)
      await setVariables(tx, node, Object.fromEntries(lacking), { key, patterns, secret, merge: true });
    return lacking.length > 0;
  }

  async #links(tx: Writer, links: (LinkRecord & { at: Position })[], totals: Totals): Promise<void> {
    const idOf = (id: string): string => this.#ids.get(id) ?? id;
    const nodes = await nodesById(tx, links.flatMap(({ from, to }) => [from, to]).map(idOf));
    const fresh: NewSkillLink[] = [];
    for (const [source, outgoing] of groupBy(links, (link) => idOf(link.from))) {
      const from = nodes.get(source);
      // A script that two skills share has its links in both their folders.
      const stored: NewSkillLink[] = from ? await listLinks(tx, { from }) : [];
      for (const { at, nth, ...link } of outgoing) {
        const to = nodes.get(idOf(link.to));
        const skip = (reason: string): void => void totals.rejected.push(skippedAt(at, reason));
        const alike = stored.filter((other) => other.type === link.type && other.to.entity.id === to?.entity.id);
        if (alike.length >= nth) totals.known.relations++;
        else if (link.type === "CONTAINS" && source === idOf(link.to)) skip("nothing can contain itself");
        else if (from && to) {
          const [rejections = []] = await rejectionsOfFacts(tx, [relation(from.entity, link.type, to.entity)]);
          if (rejections.length > 0) skip(REJECTED);
          else for (const list of [fresh, stored]) list.push({ ...link, from, to });
        } else if (this.#options.dryRun && [link.from, link.to].every((id) => this.#ids.has(id) || nodes.has(id)))
          totals.added.relations++;
        else skip("a link, one of whose ends was not imported");
      }
    }
    await addLinks(tx, fresh, { imported: true });
    totals.added.relations += fresh.length;
  }
}

/** A node's fields are checked before any is written, so the rest of the batch can go on. */
function tooLarge(error: unknown): string {
  const isRefusal = error instanceof CairnError && ["limit_exceeded", "invalid_input"].includes(error.code);
  if (!isRefusal) throw error;
  return error.message.replace(/^Nothing was \w+: |\.$/g, "");
}
