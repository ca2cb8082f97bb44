import {
  BaseStore,
  type GetOperation,
  InMemoryStore,
  type Item,
  type ListNamespacesOperation,
  type Operation,
  type OperationResults,
  type PutOperation,
  type SearchItem,
  type SearchOperation,
} from "@langchain/langgraph-checkpoint";
import { CairnError, invalid } from "../../base/errors.ts";
import { groupBy } from "../../base/lists.ts";
import { quoted } from "../../base/text.ts";
import type { Cairn } from "../library/api.d.ts";
import { ChatMemory, isMistake } from "./chat-memory.ts";
import { Documents, type Edit, type Listed, type Read } from "./documents.ts";
import type * as Api from "./langgraph-api.d.ts";
import { type Address, addressOf, decode, encode, HASHED, nameOf, prefixOf, textsAt } from "./langgraph-items.ts";

const TIMEOUT_MS = 15_000;

type Entry = Listed & Address;

const isPut = (operation: Operation): operation is PutOperation => "value" in operation;

export class CairnStore extends BaseStore implements Api.CairnStore {
  readonly #cairn: Cairn;
  readonly #options: Api.StoreOptions;
  /** Names that `get` could not read, and gave as absent. What is put there next must not overwrite an item unseen. */
  readonly #unread = new Set<string>();

  constructor(cairn: Cairn, options: Api.StoreOptions) {
    super();
    if (typeof options?.user !== "string" && typeof options?.user !== "function") {
      throw invalid(
        "CairnStore needs to know whose items a namespace holds.",
        "Give user: an id, or a function such as (namespace) => namespace[0].",
      );
    }
    this.#cairn = cairn;
    this.#options = options;
  }

  /** As in InMemoryStore, a batch's reads do not see its writes. */
  async batch<Op extends Operation[]>(operations: Op): Promise<OperationResults<Op>> {
    const results = await Promise.all(operations.map((operation) => this.#read(operation)));
    for (const puts of groupBy(operations.filter(isPut), ({ namespace }) => this.#userOf(namespace)).values()) {
      const edits = puts.map((put) => this.#editFor(put));
      // One that may be refused must not take the others with it.
      for (const some of groupBy(edits, ({ name }) => this.#unread.has(name) && name).values())
        await this.#with(puts[0]?.namespace ?? [], (documents) => documents.write(some));
      for (const { name } of edits) this.#unread.delete(name);
    }
    return results as OperationResults<Op>;
  }

  async #read(operation: Operation): Promise<unknown> {
    if (isPut(operation)) return null;
    if ("key" in operation) return this.#get(operation);
    return "namespacePrefix" in operation ? this.#search(operation) : this.#namespaces(operation);
  }

  async #get(address: GetOperation): Promise<Item | null> {
    const { name } = nameOf(address);
    const found = await this.#with(address.namespace, async (documents) => (await documents.read(name)) ?? null);
    if (found === undefined) this.#unread.add(name);
    else this.#unread.delete(name);
    return (found && this.#itemOf(address, found)) ?? null;
  }

  async #search({ namespacePrefix, filter, query, limit = 10, offset = 0 }: SearchOperation): Promise<SearchItem[]> {
    const found = await this.#with(namespacePrefix, async (documents) => {
      const entries = await entriesUnder(documents, namespacePrefix, query);
      const byName = new Map(entries.map((entry) => [entry.name, entry]));
      const items: SearchItem[] = [];
      for await (const batch of documents.batches([...byName.keys()])) {
        const read = batch.flatMap((document) => {
          const entry = byName.get(document.name) as Entry;
          const item = this.#itemOf(entry, document);
          return item ? { ...item, score: entry.score } : [];
        });
        if (items.push(...(await passing(read, filter))) >= offset + limit) break;
      }
      return items.slice(offset, offset + limit);
    });
    return found ?? [];
  }

  async #namespaces(operation: ListNamespacesOperation): Promise<string[][]> {
    const path = operation.matchConditions?.find(({ matchType }) => matchType === "prefix")?.path ?? [];
    const prefix = path.includes("*") ? path.slice(0, path.indexOf("*")) : path;
    const entries = (await this.#with(prefix, (documents) => entriesUnder(documents, prefix))) ?? [];
    // The framework exports its rules for matching and ordering only as part of this store.
    const rules = new InMemoryStore();
    await rules.batch(entries.map(({ namespace }) => ({ namespace, key: "", value: {} })));
    return (await rules.batch([{ matchConditions: undefined, ...operation }]))[0] as string[][];
  }

  #editFor({ value: given, index, ...address }: PutOperation): Edit {
    const { name, title } = nameOf(address);
    if (given === null) return { action: "delete", name };
    const { text, value, redacted } = encode(given);
    if (redacted) this.#notice(`A key or password was taken out of ${quoted(name)} before it was stored.`);
    const fields = index === false ? [] : (index ?? this.#options.index?.fields);
    const searchBy = fields?.join() === "$" ? undefined : fields?.flatMap((path) => textsAt(value, path));
    return { action: "put", name, title, text, searchBy, ifVersion: this.#unread.has(name) ? "none" : undefined };
  }

  #itemOf({ namespace, key }: Address, { name, text, createdAt, updatedAt }: Read): Item | undefined {
    const value = decode(text);
    if (value) return { value, key, namespace, createdAt: new Date(createdAt), updatedAt: new Date(updatedAt) };
    if (text) this.#notice(`${quoted(name)} is left out, as it is no longer JSON. Part of it may have been forgotten.`);
    return undefined;
  }

  #userOf(namespace: string[]): string | undefined {
    const { user } = this.#options;
    return typeof user === "string" ? user : user([...namespace]);
  }

  /** Works on the project that holds a namespace. Gives undefined, and says so, if Cairn failed. */
  async #with<T>(namespace: string[], work: (documents: Documents) => Promise<T>): Promise<T | undefined> {
    const { timeoutMs = TIMEOUT_MS, onError } = this.#options;
    const user = this.#userOf(namespace);
    // What belongs to no user is reached by the instance's own methods.
    const cairn =
      user === undefined ? { ...this.#cairn, forUser: () => ({ ...this.#cairn, project: "" }) } : this.#cairn;
    const memory = new ChatMemory(cairn, { user: user ?? "", timeoutMs, onError });
    const documents = new Documents(memory);
    try {
      return await work(documents);
    } catch (error) {
      if (!(error instanceof CairnError) || (isMistake(error) && error.code !== "document_changed")) throw error;
      memory.report(error);
      return undefined;
    } finally {
      for (const notice of documents.notices) this.#notice(notice);
    }
  }

  #notice(notice: string): void {
    if (this.#options.onNotice) this.#options.onNotice(notice);
    else console.warn(`cairn: ${notice}`);
  }
}

/** Best first, with a query. Otherwise, and among equals, oldest first within the oldest namespace first. */
async function entriesUnder(documents: Documents, prefix: string[], query?: string): Promise<Entry[]> {
  const start = prefixOf(prefix);
  const listed = start === undefined ? [] : await documents.list(start, query);
  // Most projects have none, and are spared a second embedding of the query.
  const hashed = await documents.list(HASHED);
  const entries = listed
    .concat(query && hashed.length > 0 ? await documents.list(HASHED, query) : hashed)
    .flatMap((one) => {
      const address = addressOf(one);
      return address && prefix.every((label, at) => address.namespace[at] === label) ? { ...one, ...address } : [];
    })
    .sort((a, b) => a.order - b.order);
  const rank = ({ score = -2 }: Entry): number => score;
  return [...groupBy(entries, ({ namespace }) => JSON.stringify(namespace)).values()]
    .flat()
    .sort((a, b) => rank(b) - rank(a));
}

/** Those that pass a filter, by the framework's own rules. */
async function passing(items: SearchItem[], filter: SearchOperation["filter"]): Promise<SearchItem[]> {
  if (!filter) return items;
  const rules = new InMemoryStore();
  await rules.batch(items.map(({ value }, at) => ({ namespace: ["items"], key: String(at), value })));
  return (await rules.search([], { filter, limit: items.length })).flatMap(({ key }) => items[Number(key)] ?? []);
}
