import { readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { z } from "zod";
import { errorCodes } from "../../scripts/reference/errors.ts";
import { commandsIn, wholeProgram } from "../../scripts/reference/program.ts";
import { App } from "../../src/app.ts";
import { nativeInterface, operations, profiles } from "../../src/catalog.ts";
import { ROLES } from "../../src/ops/define.ts";
import { fullInput, fullOutput } from "../../src/ops/schemas.ts";
import { loadSettings, SETTING_GROUPS, TOOLSETS, variableOf } from "../../src/settings/settings.ts";
import { createRoutes } from "../../src/surfaces/http/routes.ts";
import { methods } from "../../src/surfaces/library/methods.ts";
import { packageRoot } from "./process.ts";
import { scratchFolder } from "./scratch.ts";

/** Each thing that a program may rely on, with its traits. A later release may add to both. */
export type Interface = Map<string, string[]>;
type Entry = [name: string, traits: string[]];
type Schema = z.core.JSONSchema.JSONSchema;

const read = (path: string) => readFileSync(join(packageRoot, path), "utf8");
const choicesOf = (schema: Schema): Schema[] => (schema.anyOf ?? schema.oneOf)?.flatMap(choicesOf) ?? [schema];

/** An input may come to take more types, so each is a trait. A result may not, so its types are one. */
function fields(path: string, schema: Schema, side: "input" | "result", presence: string[] = []): Entry[] {
  const choices = choicesOf(schema);
  const types = [...new Set(choices.flatMap(({ type }) => type ?? "any"))];
  const values = choices.flatMap((choice) => choice.enum ?? choice.const ?? []).map((value) => `=${value}`);
  const inner = choices.flatMap(({ items, properties = {}, required = [] }) => [
    ...(items ? fields(`${path}[]`, items as Schema, side) : []),
    ...Object.entries(properties).flatMap(([name, field]) => {
      const promise = side === "input" ? !required.includes(name) && "optional" : required.includes(name) && "always";
      return fields(`${path}.${name}`, field as Schema, side, promise ? [promise] : []);
    }),
  ]);
  return [[`${side} ${path}`, [...(side === "input" ? types : [types.join("|")]), ...presence, ...values]], ...inner];
}

function operationEntries(): Entry[] {
  return operations.flatMap((op): Entry[] => [
    [`operation ${op.name}`, [...ROLES.slice(ROLES.indexOf(op.access)), ...(op.local ? [] : ["rest"])]],
    ...fields(op.name, z.toJSONSchema(fullInput(op), { io: "input" }), "input"),
    ...fields(op.name, z.toJSONSchema(fullOutput(op)), "result"),
  ]);
}

function toolEntries(): Entry[] {
  const names = ({ tools }) => tools.map(({ name }) => name);
  const usual = names(nativeInterface());
  const { prompts, resources, templates } = nativeInterface(TOOLSETS);
  return [
    ["tools", usual],
    ["prompts", prompts.map(({ name }) => name)],
    ["resources", [...resources.map(({ uri }) => uri), ...templates.map(({ uriTemplate }) => uriTemplate)]],
    ...TOOLSETS.map(
      (set): Entry => [`toolset ${set}`, names(nativeInterface([set])).filter((one) => !usual.includes(one))],
    ),
    ...Object.entries(profiles).map(([name, profile]): Entry => [`profile ${name}`, names(profile)]),
  ];
}

function commandEntries(): Entry[] {
  const program = wholeProgram();
  return [["", program] as const, ...commandsIn(program)].map(([name, { registeredArguments, options }]) => [
    `command cairn ${name}`.trim(),
    [
      ...registeredArguments.map((one, index) => `${index + 1}=${one.name()}`),
      ...options.flatMap(({ long, short }) => [long, short].filter(Boolean)),
    ],
  ]);
}

function settingEntries(): Entry[] {
  const settings = Object.values(SETTING_GROUPS).flatMap((group) => Object.entries(group));
  // These have no flag, so no schema lists them.
  const sources = ["src/settings/settings.ts", "src/settings/home.ts", "src/profiles/extraction/http/settings.ts"]
    .map(read)
    .join();
  return [
    ...settings.map(([key, schema]): Entry => {
      const values = z.toJSONSchema(schema, { io: "input" }).enum ?? [];
      return [`setting ${key}`, [variableOf(key), ...values.map((value) => `=${value}`)]];
    }),
    ["variables", [...new Set(sources.match(/(?<=env\.|^ +)CAIRN_\w+/gm))]],
  ];
}

async function routeEntries(): Promise<Entry[]> {
  const app = await App.open(loadSettings({ home: scratchFolder(), embeddings: "none" }, {}));
  const { routes } = await createRoutes(app, "id", AbortSignal.abort());
  await app.close();
  return routes.filter(({ path }) => !path.endsWith("*")).map(({ method, path }) => [`route ${method} ${path}`, []]);
}

async function packageEntries(): Promise<Entry[]> {
  const { bin, exports } = JSON.parse(read("package.json"));
  const modules = {
    ".": await import("../../src/surfaces/library/index.ts"),
    "./ai-sdk": await import("../../src/surfaces/adapters/ai-sdk.ts"),
    "./openai-agents": await import("../../src/surfaces/adapters/openai-agents.ts"),
    "./vercel": await import("../../src/surfaces/serverless/vercel.ts"),
    "./lambda": await import("../../src/surfaces/serverless/lambda.ts"),
  };
  const { statements } = ts.createSourceFile("api.d.ts", read("src/surfaces/library/api.d.ts"), ts.ScriptTarget.Latest);
  return [
    ["bin", Object.keys(bin)],
    ...Object.keys(exports).map((path): Entry => [`export ${path}`, Object.keys(modules[path] ?? {})]),
    ...statements.map(
      ({ name, members = [] }): Entry => [`type ${name.text}`, members.flatMap((one) => one.name?.text ?? [])],
    ),
    ...methods.map(({ name }): Entry => [`method ${name}`, []]),
  ];
}

export async function currentInterface(): Promise<Interface> {
  return new Map([
    ...operationEntries(),
    ...toolEntries(),
    ...commandEntries(),
    ...settingEntries(),
    ...(await routeEntries()),
    ...(await packageEntries()),
    ...errorCodes(join(packageRoot, "src")).map(([code, kind]): Entry => [`error ${code}`, [kind]]),
  ]);
}

export function parseInterface(text: string): Interface {
  const lines = text.split(/\r?\n/).filter((line) => line && !line.startsWith("#"));
  return new Map(lines.map((line) => line.split(": ")).map(([name, traits]) => [name, traits?.split(" ") ?? []]));
}

export function printInterface(entries: Interface): string {
  const lines = [...entries].map(([name, traits]) => (traits.length > 0 ? `${name}: ${traits.join(" ")}` : name));
  return `# What programs may rely on. \`npm run interface\` adds to it; see docs/development.md.\n${lines.sort().join("\n")}\n`;
}

/** What would stop a program that was written against `pinned`. */
export function breaks(pinned: Interface, current: Interface): string[] {
  const lost = [...pinned].flatMap(([name, traits]) => {
    const now = current.get(name);
    return now ? traits.filter((one) => !now.includes(one)).map((one) => `${name} has lost ${one}`) : `${name} is gone`;
  });
  const demanded = [...current].filter(([name, traits]) => {
    const [, holder] = /^(input .+)\.\w+$/.exec(name) ?? [];
    return pinned.has(holder) && !pinned.has(name) && !traits.includes("optional");
  });
  return [...lost, ...demanded.map(([name]) => `${name} is new and required`)];
}
