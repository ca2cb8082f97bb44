import { settingsFor, withProfileDatabase } from "../../app.ts";
import { type Check, check, failed, ok } from "../../base/checks.ts";
import { count } from "../../base/text.ts";
import { derived, schema } from "../../catalog.ts";
import { examine } from "../../features/health/index.ts";
import type { Role } from "../../ops/define.ts";
import { usualNames } from "../../ops/folders.ts";
import { agentProjects } from "../../ops/locate.ts";
import { placeOf } from "../../settings/place.ts";
import type { Flags, Settings } from "../../settings/settings.ts";
import { connectTo } from "../remote/backend.ts";
import { checkClients } from "../setup/check.ts";
import { allowBulkWork } from "./heap.ts";
import { printable, progressMeter, writeOut } from "./terminal.ts";

/** The store and the models are the server's, and are checked there. */
function checkServer(server: string, settings: Settings, asked: Role): Promise<Check> {
  return check("server", async () => {
    const client = await connectTo(server, settings, {});
    const caller = { client: "cli", connection: "doctor", role: asked };
    const { version, user, role } = await client.greet({ caller }).finally(() => client.close());
    const who = user === undefined ? role : `${user} (${role})`;
    return ok(`${server} runs Cairn ${version}, and takes you for ${who}. To check its store, run cairn doctor there.`);
  });
}

type DoctorFlags = Flags & { json?: boolean; allProjects?: boolean };

async function checkCairn({ allProjects, ...flags }: DoctorFlags, role: Role): Promise<Check[]> {
  let settings: Settings;
  let visible: string[] | undefined;
  try {
    const given = await settingsFor(flags, process.env);
    if (given.server !== undefined) return [await checkServer(given.server, given, role)];
    settings = withProfileDatabase(given, given.env());
    if (role !== "owner" && settings.project === "auto") {
      const place = placeOf(settings);
      visible = agentProjects(place.repository ? usualNames(place.repository) : [], place);
    }
  } catch (error) {
    const { detail, ...verdict } = failed(error);
    // Any other check would be of a guess, such as the default database in place of the one that was meant.
    return [{ name: "settings", ...verdict, detail: `${detail} The store and the models were not checked.` }];
  }
  allowBulkWork();
  const meter = progressMeter();
  // Every check reports, however short it is, which would fill a log.
  const progress = process.stderr.isTTY ? meter.report : (): void => {};
  const checks = await examine({
    settings,
    env: settings.env(),
    schema,
    derived,
    progress,
    visible,
    allProjects,
  }).finally(meter.clear);
  return [{ name: "settings", ...ok(`Cairn's folder is ${settings.home}.`) }, ...checks];
}

function report(checks: Check[], problems: number): string {
  const width = Math.max(...checks.map(({ name }) => name.length)) + 2;
  const lines = checks.flatMap(({ name, status, detail, fix }) => [
    `${(status === "problem" ? "PROBLEM" : status).padEnd(9)}${name.padEnd(width)}${detail}`,
    ...(fix ? [`${" ".repeat(9 + width)}${fix}`] : []),
  ]);
  return printable([...lines, "", `Found ${problems > 0 ? count(problems, "problem") : "no problems"}.`].join("\n"));
}

export async function doctor(flags: DoctorFlags, role: Role): Promise<void> {
  const checks = [...(await checkCairn(flags, role)), ...(await checkClients(process.env, process.cwd()))];
  const problems = checks.filter(({ status }) => status === "problem").length;
  if (problems > 0) process.exitCode = 1;
  await writeOut(`${flags.json ? JSON.stringify({ problems, checks }, null, 2) : report(checks, problems)}\n`);
}
