import type { JSONRPCMessage } from "@modelcontextprotocol/server";
import { z } from "zod";
import { asCairnError, CairnError } from "../../base/errors.ts";
import { digest } from "../../base/text.ts";
import { projectMarks } from "../../features/context/index.ts";
import type { Caller } from "../../ops/define.ts";
import type { McpHost } from "./host.ts";
import { Resources } from "./resources.ts";

const POLL_MS = 1000;
/** A fact can begin or cease to hold with no write, so everything is read again this often. */
const REREAD_MS = 60_000;
const MOST_WATCHED = 200;

/** Stands for the list of resources, among their addresses. */
export const LIST = Symbol("list");
export type Watched = string | typeof LIST;

const listenRequest = z.object({
  method: z.literal("subscriptions/listen"),
  params: z.object({
    notifications: z.object({
      resourceSubscriptions: z.array(z.string()).default([]),
      resourcesListChanged: z.boolean().optional(),
    }),
  }),
});

/** What a message of revision 2026-07-28 subscribes to. The SDK answers these without telling the server. */
export function subjectsOf(message: unknown): Watched[] {
  const wanted = listenRequest.safeParse(message).data?.params.notifications;
  return wanted ? [...wanted.resourceSubscriptions, ...(wanted.resourcesListChanged ? [LIST as Watched] : [])] : [];
}

/** Keeps a watch in step with the subscriptions on one stream. A new one is held back until its start is noted. */
export function followListens(watch: Watch): (message: JSONRPCMessage) => Promise<void> | undefined {
  const open = new Map<unknown, Watched[]>();
  return (message) => {
    if (!("method" in message)) return undefined;
    if (message.method === "subscriptions/listen" && "id" in message) {
      const subjects = subjectsOf(message);
      const noted = watch.add(subjects);
      open.set(message.id, subjects);
      return noted;
    }
    if (message.method !== "notifications/cancelled") return undefined;
    const ended = open.get(message.params?.requestId) ?? [];
    open.delete(message.params?.requestId);
    const wanted = new Set([...open.values()].flat());
    for (const subject of ended) if (!wanted.has(subject)) watch.delete(subject);
    return undefined;
  };
}

function checkWatchable(subjects: Iterable<Watched>): void {
  if (new Set([...subjects, LIST]).size <= MOST_WATCHED + 1) return;
  throw new CairnError("limit_exceeded", {
    kind: "too_large",
    message: `That is over the limit of ${MOST_WATCHED} subscriptions a connection.`,
    fix: "Unsubscribe from some first.",
  });
}

/**
 * Tells one client when what it would read has changed. It compares content, and polls, since the writer may be
 * another process. While nothing is watched it costs nothing.
 */
export class Watch {
  onchange: (subject: Watched) => void = () => {};
  readonly #app: McpHost;
  readonly #caller: () => Promise<Caller>;
  /** The digest of each, once it has been read. */
  readonly #seen = new Map<Watched, string | undefined>();
  #mark = "";
  #timer?: NodeJS.Timeout;
  #closed = false;
  #work: Promise<void> = Promise.resolve();

  /** `caller` is asked before each look, so that a revoked token hears no more. */
  constructor(app: McpHost, caller: () => Promise<Caller>) {
    this.#app = app;
    this.#caller = caller;
  }

  /** Resolves once their present state is noted. */
  add(subjects: readonly Watched[]): Promise<void> {
    const fresh = subjects.filter((subject) => !this.#seen.has(subject));
    if (fresh.length === 0) return this.#work;
    checkWatchable([...this.#seen.keys(), ...fresh]);
    for (const subject of fresh) this.#seen.set(subject, undefined);
    return this.#look();
  }

  delete(subject: Watched): void {
    this.#seen.delete(subject);
  }

  /** Looks now, and then at intervals. */
  #look(): Promise<void> {
    this.#work = this.#work.then(async () => {
      clearTimeout(this.#timer);
      if (this.#closed || this.#seen.size === 0) return;
      await this.#compare().catch((cause: unknown) =>
        this.#app.runtime.log.debug({ code: asCairnError(cause).code }, "Resources could not be watched."),
      );
      this.#timer = setTimeout(() => void this.#look(), POLL_MS).unref();
    });
    return this.#work;
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.#look();
  }

  async #compare(): Promise<void> {
    const resources = new Resources(this.#app, await this.#caller());
    const also = resources.projectsIn([...this.#seen.keys()].filter((subject) => subject !== LIST));
    const mark = `${(await resources.call(projectMarks, { also })).mark} ${Math.floor(Date.now() / REREAD_MS)}`;
    for (const [subject, before] of [...this.#seen]) {
      if (before !== undefined && mark === this.#mark) continue;
      const content = await (subject === LIST ? resources.list() : resources.read(subject)).catch(unlessPassing);
      if (!this.#seen.has(subject)) continue;
      const now = digest(JSON.stringify([content]));
      this.#seen.set(subject, now);
      if (before !== undefined && before !== now) this.onchange(subject);
    }
    this.#mark = mark;
  }
}

/** What a caller may not read is, to them, as if it were not there. A database that is down says nothing either way. */
function unlessPassing(cause: unknown): undefined {
  if (["forbidden", "not_found", "invalid", "too_large"].includes(asCairnError(cause).kind)) return undefined;
  throw cause;
}
