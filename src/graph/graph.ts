import { distinct } from "../base/lists.ts";
import { ALL_USERS } from "../base/users.ts";
import type { Database, Session } from "../db/database.ts";
import { presentForWrite, presentOf } from "./clock.ts";
import { changesById, type Reversal, recordChange, rootOf } from "./journal.ts";
import { countUsers, ordinaryProjects } from "./project-lists.ts";
import { ensureProject, findProject, unknownProject, unsavedProject } from "./projects.ts";
import { requireDerivedVersions } from "./rebuild.ts";
import { POLICIES, type Project } from "./schema.ts";
import { View } from "./view.ts";
import { type Follower, Writer } from "./writer.ts";

/** Who is writing, as the journal records it. */
export interface Author {
  user?: string;
  /** The client program's name. */
  client: string;
  connection: string;
  role: "reader" | "agent" | "owner";
  /** The project of the repository that it works in. That policy binds it in every other project too. */
  repository?: string;
}

/** A project's row or, for one that is not saved, its name. */
export type NamedProject = Pick<Project, "name"> & Partial<Pick<Project, "old_name">>;

export interface GraphScope {
  db: Database;
  followers: readonly Follower[];
  project: string;
  /** This project is created on first use, as is the fallback. Any other must exist. */
  defaultProject: string;
  fallbackProject?: string;
  /** The caller's own project is created on first use too, but is listed only from then on. */
  ownProject?: string;
  /** Whether the caller may hear of a project. Default: of all. */
  visible?: (project: NamedProject) => boolean;
  /** The projects that the caller was given by name. */
  granted?: readonly string[];
  author: Author;
  operation: string;
}

export interface WriteOptions {
  /** Do the work, report it, and keep nothing. It takes no lock. */
  dryRun?: boolean;
}

/** What a write may add to its journal entry. */
export interface Entry {
  /** The first batch of the long work that this write continues. */
  parent?: number;
  reversal?: Reversal;
}

export type Written<T> = T & { change?: string };

/** One caller's way into one project. */
export class Graph {
  readonly scope: GraphScope;

  constructor(scope: GraphScope) {
    this.scope = scope;
  }

  /** The same caller in another project, which reads as empty until it is written to. */
  in(project: string): Graph {
    return new Graph({ ...this.scope, project, defaultProject: project });
  }

  read<T>(work: (view: View) => Promise<T>): Promise<T> {
    return this.scope.db.read(async (session) => work(await this.#view(session)));
  }

  /** For a read that may take seconds, and must not hold up other calls. */
  readLong<T>(work: (view: View) => Promise<T>): Promise<T> {
    return this.scope.db.readLong(async (session) => work(await this.#view(session)));
  }

  /** Runs `work` as one change, whose id joins the result unless nothing changed. */
  async write<T extends object>(
    work: (tx: Writer, entry: Entry) => Promise<T>,
    { dryRun = false }: WriteOptions = {},
  ): Promise<Written<T>> {
    const { db, followers, author, operation } = this.scope;
    return db[dryRun ? "rehearse" : "write"](async (session): Promise<Written<T>> => {
      const project = (await this.#find(session, { lock: true })) ?? (await ensureProject(session, this.scope.project));
      requireDerivedVersions(session, project);
      const tx = new Writer(
        session,
        await this.#bound(session, project),
        dryRun ? [] : followers,
        author,
        await presentForWrite(session, project, dryRun ? [] : followers),
      );
      const entry: Entry = {};
      const result = await work(tx, entry);
      const tally = await tx.finish();
      if (dryRun || !tally) return result;
      // Work that was begun as a part of other work stays with that.
      const [first] = await changesById(tx, entry.parent === undefined ? [] : [entry.parent]);
      if (first) entry.parent = rootOf(first);
      await recordChange(tx, { author, operation, tally, ...entry });
      return { change: tx.publicId("change", entry.parent ?? tx.changeId), ...result };
    });
  }

  async #view(session: Session): Promise<View> {
    const project = (await this.#find(session)) ?? unsavedProject(this.scope.project);
    return new View(
      session,
      await this.#bound(session, project),
      this.scope.author.role === "owner",
      (await presentOf(session, project)).now,
      this.scope.author.user,
    );
  }

  /** The project under the policy that holds for this author. */
  async #bound(session: Session, project: Project): Promise<Project> {
    const { repository } = this.scope.author;
    if (repository === undefined || repository === project.name) return project;
    const brought = (await findProject(session, repository))?.policy ?? "open";
    const policy = POLICIES.indexOf(brought) > POLICIES.indexOf(project.policy) ? brought : project.policy;
    return { ...project, policy, visitor: { repository, ownPolicy: project.policy } };
  }

  async #find(session: Session, options?: { lock: boolean }): Promise<Project | undefined> {
    const { project: name, defaultProject, fallbackProject, ownProject } = this.scope;
    const project = await findProject(session, name, options);
    if (project || [defaultProject, fallbackProject, ownProject].includes(name)) return project;
    throw unknownProject(name, await this.projectNames(session));
  }

  /** The projects that this caller can name. Of users' projects, only those that it was given by name. */
  async projectNames(session: Session): Promise<string[]> {
    const { defaultProject, fallbackProject, visible, granted } = this.scope;
    const saved = await ordinaryProjects(session, granted);
    const unsaved = distinct([defaultProject, fallbackProject]).filter(
      (name) => !saved.some((one) => one.name === name),
    );
    const all: NamedProject[] = [...saved, ...unsaved.map((name) => ({ name }))];
    return all.filter((project) => visible?.(project) ?? true).map(({ name }) => name);
  }

  /** Whether this caller may hear of every user's project. */
  get seesUsers(): boolean {
    return this.scope.visible?.({ name: ALL_USERS }) ?? true;
  }

  /** How many users have a project, if any has and this caller may know. */
  async users(session: Session): Promise<number | undefined> {
    return (this.seesUsers && (await countUsers(session))) || undefined;
  }
}
