import type { Resource as ListedResource } from "@modelcontextprotocol/server";
import { invalid } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import type { Caller } from "../../ops/define.ts";
import type { CallAsClient } from "../../ops/feature.ts";
import type { McpHost } from "./host.ts";

const VARIABLE = /\{(\w+)\}/g;

function expand(template: string, variables: Record<string, string>): string {
  return template.replace(VARIABLE, (_, name: string) => encodeURIComponent(variables[name] ?? ""));
}

/** People type `100%` and `src/app.ts` as they are, so what is not encoded is taken as it stands. */
function match(template: string, uri: string): Record<string, string> | undefined {
  const found = new RegExp(`^${template.replace(VARIABLE, "(?<$1>.+?)")}$`, "s").exec(uri)?.groups;
  const decode = (text: string): string => {
    try {
      return decodeURIComponent(text);
    } catch {
      return text;
    }
  };
  return found && Object.fromEntries(Object.entries(found).map(([name, value]) => [name, decode(value)]));
}

/** The resources that are served, as one caller may see them. Every read is an operation call, and so is checked as one. */
export class Resources {
  readonly #app: McpHost;
  readonly #caller: Caller;

  constructor(app: McpHost, caller: Caller) {
    this.#app = app;
    this.#caller = caller;
  }

  readonly call: CallAsClient = async (op, args) =>
    (await this.#app.call(op, args, { caller: this.#caller })).result as never;

  async list(): Promise<ListedResource[]> {
    const { resources, templates = [] } = this.#app.mcp;
    const listed: ListedResource[] = resources.map(({ op: _, ...described }) => described);
    for (const { uriTemplate, mimeType, list } of templates) {
      for (const { variables, ...described } of (await list?.(this.call)) ?? [])
        listed.push({ uri: expand(uriTemplate, variables), ...described, mimeType });
    }
    return listed;
  }

  /** The projects that these addresses name. */
  projectsIn(uris: readonly string[]): string[] {
    const { templates = [] } = this.#app.mcp;
    return uris.flatMap((uri) => templates.flatMap(({ uriTemplate }) => match(uriTemplate, uri)?.project ?? []));
  }

  async read(uri: string): Promise<{ mimeType: string; text: string } | undefined> {
    const { resources, templates = [] } = this.#app.mcp;
    const fixed = resources.find((known) => known.uri === uri);
    if (fixed) {
      return { mimeType: fixed.mimeType, text: (await this.#app.call(fixed.op, {}, { caller: this.#caller })).text() };
    }
    for (const { uriTemplate, mimeType, read } of templates) {
      const variables = match(uriTemplate, uri);
      if (!variables) continue;
      const text = await read(this.call, variables);
      return text === undefined ? undefined : { mimeType, text };
    }
    return undefined;
  }

  async complete(uri: string, name: string, value: string, others: Record<string, string> = {}): Promise<string[]> {
    const template = this.#app.mcp.templates?.find(({ uriTemplate }) => uriTemplate === uri);
    if (!template) throw invalid(`There is no template ${quoted(uri)}.`, "Take one from resources/templates/list.");
    if (!Object.hasOwn(template.complete, name)) return [];
    const given = Object.entries(others).filter(([key, text]) => text && Object.hasOwn(template.complete, key));
    return (await template.complete[name]?.(this.call, value, Object.fromEntries(given))) ?? [];
  }
}
