import type { Cairn } from "cairn-memory";
import { withWordedNotices } from "./notices.ts";
import { project } from "./route.ts";
import { stored } from "./storage.ts";

export type Operation = Exclude<keyof Cairn, "connection" | "close" | "forUser">;
export type Input<Name extends Operation> = NonNullable<Parameters<Cairn[Name]>[0]>;
export type Result<Name extends Operation> = Awaited<ReturnType<Cairn[Name]>>;

export class Failure extends Error {
  /** Of the HTTP reply, if it came in one. */
  readonly status: number = 0;

  constructor(
    readonly code: string,
    message: string,
    readonly fix: string,
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
  }

  /** Whether it says nothing about the request, only that the server could not serve it just then. */
  get mayPass(): boolean {
    return this.code === "offline" || [502, 503, 504].includes(this.status);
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

/** Why the token was dropped, if not by signing out. Stored, since one tab finds out for all. */
export const endedBecause = stored("ended");

export function request(method: string, path: string, body?: object, secret = token.peek()): Promise<Response> {
  const json = body && { body: JSON.stringify(body), headers: { "content-type": "application/json" } };
  return send(path, { method, ...json }, secret);
}

export async function send(path: string, init: RequestInit, secret = token.peek()): Promise<Response> {
  const response = await fetch(path, {
    ...init,
    headers: {
      "cairn-client": "console",
      "cairn-connection": connection,
      ...init.headers,
      ...(secret && { authorization: `Bearer ${secret}` }),
    },
  }).catch(() => {
    throw new Failure("offline", "Cairn does not answer.", "Check that it is still running.");
  });
  if (response.ok) return response;
  const { status } = response;
  const { error } = await response.json().catch(() => ({}));
  if (status === 401 && secret && secret === token.peek()) {
    endedBecause.value = error?.message ?? "The server no longer accepts this sign-in.";
    token.value = undefined;
  }
  const failure = error?.code
    ? new Refusal(error.code, error.message, error.fix, error.details)
    : new Failure("http", `The server answered with status ${status}.`, "It may be busy or restarting.");
  throw Object.assign(failure, { status });
}

/** Calls an operation by its REST name, in the open project if it takes one. */
export async function post<T>(name: string, input: object): Promise<T> {
  const scope = /^(project|token)_/.test(name) ? {} : { project: project.peek() };
  return withWordedNotices(await (await request("POST", `v1/${name}`, { ...scope, ...input })).json());
}

export function call<Name extends Operation>(name: Name, input: Input<Name>): Promise<Result<Name>> {
  const snakeCase = name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return post(snakeCase, input);
}
