// What a caller's place comes to in this store: its default project, its fallback, and the projects that it is kept to.
import { asCairnError } from "../base/errors.ts";
import { distinct } from "../base/lists.ts";
import { quoted, shellWord } from "../base/text.ts";
import { findProject } from "../graph/projects.ts";
import type { Place } from "../settings/place.ts";
import { PERSONAL } from "../settings/settings.ts";
import type { Caller, Op } from "./define.ts";
import { type Claim, type Found, projectOf, recordFolder } from "./folders.ts";
import { type Call, type CallResult, invoke, type Runtime } from "./invoke.ts";
import { hasToken, ME, mayUse, reachProject } from "./project-access.ts";

export interface Located extends Pick<Runtime, "defaultProject" | "fallbackProject" | "place" | "isNewcomer"> {
  /** The repository's project, if that is the default although no setting asked for it. */
  entered?: string;
  /** The folder, if a write from it is to be recorded. */
  unrecorded?: Claim;
  notice?: string;
}

const FOLDER_NOTICES = {
  joined: "This folder has joined a project that began elsewhere",
  moved: "This repository has moved, and keeps its project",
  remote: "This repository's remote has changed, and it keeps its project",
};

/** The projects that an agent may use under `auto`, its own first. Undefined if the owner allows it all. */
export function agentProjects(own: string[], { agentProjects: more = [] }: Place): string[] | undefined {
  return more.includes("all") ? undefined : distinct([...own, PERSONAL, ...more]);
}

function noticeOf({ project, hasNamesake }: Found, { path }: Claim, isAllowed: boolean): string | undefined {
  if (!isAllowed) return `This token is not for this repository's project, ${quoted(project)}.`;
  if (!hasNamesake) return undefined;
  return `This folder begins its own project, as ${quoted(path)} is not known to be its. If it is, the owner runs, after a write here: cairn project merge ${shellWord(path)} ${shellWord(project)}`;
}

const allowedTo =
  (caller: Caller | undefined) =>
  (name: string): boolean =>
    !caller || mayUse(caller, { name });

/**
 * `usual` is the project of a caller that asks for none, and `caller` is whose place it is, unless this process's own. Setup
 * gives agents `auto`, so in a repository that has a project, a command acts on that one unless another is set, and an
 * agent's command is bound by its policy whichever is.
 */
export async function locate(
  { db, settings }: Runtime,
  place: Place,
  usual: string,
  caller?: Caller,
): Promise<Located> {
  const auto = place.project === "auto";
  const allowed = allowedTo(caller);
  const claim = place.repository && {
    ...place.repository,
    user: caller?.member ?? caller?.user,
    remote: caller?.remote,
  };
  const found =
    claim &&
    (await db.read(async (session) => {
      const one = await projectOf(session, claim, allowed);
      return auto || one.earlier || (await findProject(session, one.project)) ? one : undefined;
    }));
  const repository = found && allowed(found.project) ? found.project : undefined;
  const unrecorded = repository && !found?.isRecorded ? claim : undefined;
  const isMember = caller !== undefined && hasToken(caller) && caller.member !== undefined;
  // What a laptop keeps in `personal` is its owner's alone, and must not become the team's for going through a server.
  const own = isMember && usual === PERSONAL ? ME : usual;
  if (!auto && (!repository || place.project !== undefined || settings.profile)) {
    const defaultProject = place.project ?? (allowed(usual) ? own : usual);
    return { defaultProject, fallbackProject: undefined, place: { repository } };
  }

  const defaultProject = repository ?? (isMember && found ? ME : own);
  return {
    defaultProject,
    fallbackProject: PERSONAL,
    place: { repository, projects: auto ? agentProjects([defaultProject], place) : undefined },
    entered: auto ? undefined : repository,
    isNewcomer: repository !== undefined && found?.isNewcomer,
    unrecorded,
    notice: found && claim && noticeOf(found, claim, repository !== undefined),
  };
}

/** Calls an operation from the call's place, or else from `own`. A repository's project is looked up each time, as it may be renamed or merged. */
export async function invokeFrom(
  runtime: Runtime,
  own: { place: Place; usual: string },
  op: Op,
  args: unknown,
  call: Call,
): Promise<CallResult> {
  const { place, caller } = call;
  if (!place && !own.place.repository) return invoke(runtime, op, args, call);
  const { project: named = call.project, dryRun } = (args ?? {}) as { project?: unknown; dryRun?: unknown };
  const { db, log } = runtime;
  try {
    // A project that was asked for is never swapped for one that the token has.
    if (place?.project && place.project !== "auto" && !op.storeWide && !named)
      await reachProject(db, caller, place.project);
    const { entered, unrecorded, notice, ...located } = await (place
      ? locate(runtime, place, runtime.defaultProject, caller)
      : locate(runtime, own.place, own.usual));
    const isHere = !op.storeWide && (named ?? located.defaultProject) === located.defaultProject;
    const told = call.notice ?? (isHere ? notice : undefined);
    const outcome = await invoke({ ...runtime, ...located }, op, args, { ...call, notice: told });
    if (!unrecorded || !isHere || op.access === "reader" || dryRun) return { ...outcome, entered };
    // The call has been done, so it must not fail now. The next write tries again.
    const news = await db
      .write((session) => recordFolder(session, unrecorded, allowedTo(place && caller)), call.signal)
      .catch((error: unknown) => log.warn({}, `The folder was not recorded. ${asCairnError(error).text}`));
    if (!news || op.foreign) return { ...outcome, entered };
    const said = `${FOLDER_NOTICES[news]}: ${quoted(located.defaultProject)}. Tell the user.`;
    const notices = [...((outcome.result.notices as string[] | undefined) ?? []), said];
    return { result: { ...outcome.result, notices }, text: () => `${outcome.text()}\nNote: ${said}`, entered };
  } catch (cause) {
    throw asCairnError(cause);
  }
}
