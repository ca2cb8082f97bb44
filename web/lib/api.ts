import type { Cairn } from "cairn-memory";
import { project } from "./route.ts";
import { stored } from "./storage.ts";

export type Operation = Exclude<keyof Cairn, "connection" | "close" | "forUser">;
export type Input<Name extends Operation> = NonNullable<Parameters<Cairn[Name]>[0]>;
export type Result<Name extends Operation> = Awaited<ReturnType<Cairn[Name]>>;

export class Failure extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly fix: string,
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
  }
}

/** A failure in the server's words. `worded` gives the page's. */
export class Refusal extends Failure {}

export function asFailure(error: unknown): Failure {
  return error instanceof Failure ? error : new Failure("console", String(error), "Reload the page and try again.");
}

/** Never a cookie: browsers send those with requests from every port of a host, and keep storage to one origin. */
export const token = stored("token");

/** Each page load is one connection in the history. */
const connection = crypto.getRandomValues(new Uint32Array(2)).join("-");

export async function request(method: string, path: string, body?: object, secret = token.peek()): Promise<Response> {
  const response = await fetch(path, {
    method,
    body: body && JSON.stringify(body),
    headers: {
      "cairn-client": "console",
      "cairn-connection": connection,
      ...(body && { "content-type": "application/json" }),
      ...(secret && { authorization: `Bearer ${secret}` }),
    },
  }).catch(() => {
    throw new Failure("offline", "Cairn does not answer.", "Check that cairn serve is still running.");
  });
  if (response.ok) return response;
  if (response.status === 401 && secret && secret === token.peek()) token.value = undefined;
  const { error } = await response.json().catch(() => ({}));
  if (error?.code) throw new Refusal(error.code, error.message, error.fix, error.details);
  throw new Failure("http", `The server answered with status ${response.status}.`, "Try again shortly.");
}

/** Calls an operation by its REST name, in the open project if it takes one. */
export async function post<T>(name: string, input: object): Promise<T> {
  const scope = /^(project|token)_/.test(name) ? {} : { project: project.peek() };
  return (await request("POST", `v1/${name}`, { ...scope, ...input })).json();
}

export function call<Name extends Operation>(name: Name, input: Input<Name>): Promise<Result<Name>> {
  const snakeCase = name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return post(snakeCase, input);
}
