import { z } from "zod";
import { invalid } from "../../base/errors.ts";
import { distinct } from "../../base/lists.ts";
import { quoted } from "../../base/text.ts";
import type { Session } from "../../db/database.ts";
import { ordinaryProjects } from "../../graph/project-lists.ts";
import { findProject, lockProjectList } from "../../graph/projects.ts";
import { forbidden } from "../../ops/access.ts";
import type { Role } from "../../ops/define.ts";
import { isReserved, ME, mayUse } from "../../ops/project-access.ts";
import { lockTokens, newToken, type Principal, principalOf } from "../access/index.ts";

const approval = z.object({
  approve: z.literal(true),
  role: z.enum(["reader", "agent"]),
  projects: z.union([z.literal("all"), z.array(z.string())]),
  me: z.boolean().default(false),
});
export const decision = z.discriminatedUnion("approve", [approval, z.object({ approve: z.literal(false) })]);

/** The most that a person may give. */
export interface Offer {
  user?: string;
  roles: Role[];
  projects: string[];
  allProjects: boolean;
  me: boolean;
}

export function requirePerson({ client }: Principal): void {
  if (client === undefined) return;
  throw forbidden("A connector cannot approve a connector.", "Sign in with your own token.");
}

/** `usual` is the server's default project, which can be given before its first write. */
export async function offerOf(session: Session, person: Principal, usual: string): Promise<Offer> {
  const saved = await ordinaryProjects(session);
  const all = saved.some(({ name }) => name === usual) ? saved : [{ name: usual }, ...saved];
  const shared = all.filter((project) => !isReserved(project) && mayUse(person, project));
  return {
    user: person.user,
    roles: person.role === "reader" ? ["reader"] : ["reader", "agent"],
    projects: shared.map(({ name }) => name),
    allProjects: person.projects === undefined,
    me: person.member !== undefined,
  };
}

function requireOffered(offer: Offer, { role, projects, me }: z.output<typeof approval>): void {
  const [beyond] = [
    ...(offer.roles.includes(role) ? [] : [`the ${role} role`]),
    ...(me && !offer.me ? ["a private project"] : []),
    ...(projects === "all" && !offer.allProjects ? ["every project"] : []),
    ...(projects === "all" ? [] : projects)
      .filter((name) => !offer.projects.includes(name))
      .map((name) => `project ${quoted(name)}`),
  ];
  if (beyond) throw forbidden(`Nothing was granted: you cannot give ${beyond}.`, "Reload the page, and choose again.");
  if (projects.length === 0 && !me)
    throw invalid("Nothing was granted: no project was chosen.", "Choose at least one.");
}

/** Gives the id of the new grant. The locks keep a rename or a revocation from passing it by. */
export async function addGrant(
  session: Session,
  person: Principal,
  client: string,
  choice: z.output<typeof approval>,
  usual: string,
): Promise<string> {
  await lockProjectList(session);
  await lockTokens(session);
  const approver = await session.sql.selectFrom("tokens").selectAll().where("id", "=", person.id).executeTakeFirst();
  requireOffered(await offerOf(session, approver ? principalOf(approver) : person, usual), choice);
  const { role, projects, me } = choice;
  // A token's first project is its default. An older, shared project may be named `me`, and was not chosen.
  const onlyMe = projects.length === 0 && !(await findProject(session, ME));
  const { row } = newToken();
  await session.insert("tokens", [
    {
      ...row,
      user_name: person.user ?? row.id,
      role,
      projects: projects === "all" ? null : JSON.stringify(onlyMe ? [ME] : distinct(projects)),
      all_users: 0,
      maker: approver?.maker ?? null,
      vouched: Number(me),
      client,
      approved_by: approver?.id ?? null,
    },
  ]);
  return row.id;
}
