import { CairnError } from "../base/errors.ts";
import { clip, toStorable } from "../base/text.ts";
import { type Caller, type Op, ROLES } from "./define.ts";

export function forbidden(message: string, fix: string): CairnError {
  return new CairnError("forbidden", { kind: "forbidden", message, fix });
}

/** What their place allows agents and readers. */
export interface Bounds {
  /** The project of the repository around it. */
  repository?: string;
  /** If present, the only projects that they may use, unless a token names others. */
  projects?: readonly string[];
}

/** The caller with what its place allows. The owner is bound by no place. */
export function placed(caller: Caller, { repository, projects }: Bounds): Caller {
  if (caller.role === "owner") return caller;
  return { ...caller, repository, ...(projects && !caller.projects && { projects, confined: true }) };
}

export function mayCall(op: Op, { role }: Caller): boolean {
  return ROLES.indexOf(role) >= ROLES.indexOf(op.access);
}

/** Checked before the arguments are, so that a caller who may not ask learns nothing from asking. */
export function authorize(op: Op, caller: Caller): void {
  if (op.local && caller.remote)
    throw forbidden(`${op.name} uses the server's own files.`, "Run it as a command on that machine.");
  if (!mayCall(op, caller)) {
    throw forbidden(
      `${op.name} needs the ${op.access} role, and this caller's is ${caller.role}.`,
      "Ask the owner to do it, or for a token with that role. A command takes that token from CAIRN_TOKEN, and the owner can also use the console.",
    );
  }
  if (op.storeWide && op.access !== "reader" && caller.projects) {
    if (caller.confined) {
      throw forbidden(
        `${op.name} concerns every project, and under --project auto an agent has only some.`,
        "Ask the owner to do it. On the command line, the owner adds --as-owner.",
      );
    }
    throw forbidden(
      `${op.name} concerns every project, and this token is for some only.`,
      "Use a token that was made without --projects.",
    );
  }
}

export function clientName(given: string): string {
  return toStorable(clip(given, 100));
}
