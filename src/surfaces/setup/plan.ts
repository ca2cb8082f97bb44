import { basename, join } from "node:path";
import { digest } from "../../base/text.ts";
import { type Client, hookNameOf, hooksFile, type Machine, type SetupScope, serversFile } from "./clients.ts";
import { entriesIn, type ServerEntry } from "./entries.ts";
import { Draft } from "./files/draft.ts";
import type { CairnInstallation } from "./installation.ts";

/** What one run of setup has in common for all clients. */
export interface SetupRun {
  place: Machine;
  scope: SetupScope;
  cairn: CairnInstallation;
}

/** One client's files as they will be, and what to tell the user. */
export class ClientPlan {
  readonly client: Client;
  readonly run: SetupRun;
  readonly servers: Draft;
  /** As they were read. */
  readonly entries: ServerEntry[];
  readonly notes: string[] = [];
  /** To be said only once something has been written. */
  readonly afterwards: string[] = [];
  #hooks: Draft | undefined;

  /** The client must have a file for the run's scope. */
  constructor(client: Client, run: SetupRun) {
    this.client = client;
    this.run = run;
    this.servers = new Draft(serversFile(client, run.scope, run.place) as string);
    this.entries = entriesIn(this.servers, client, run.scope, run.place);
  }

  /** Read on first use, so that a fault in it does not stop a run that leaves hooks alone. */
  hooks(): { draft: Draft; name: NonNullable<ReturnType<typeof hookNameOf>> } | undefined {
    const [name, file] = [hookNameOf(this.client), hooksFile(this.client, this.run.scope, this.run.place)];
    if (!name || !file) return undefined;
    this.#hooks ??= file === this.servers.file ? this.servers : new Draft(file);
    return { draft: this.#hooks, name };
  }

  get changed(): Draft[] {
    return [...new Set([this.servers, this.#hooks ?? this.servers])].filter(({ edits }) => edits.length > 0);
  }

  /** A backup may hold secrets, so that of a project's file is kept where it cannot be committed. */
  backupStem({ file }: Draft): string {
    if (this.run.scope === "user") return `${file}.cairn-backup`;
    return join(this.run.cairn.home, "setup", `${basename(file)}-${digest(file, 8)}.cairn-backup`);
  }
}
