import { z } from "zod";
import type { NodeKind } from "../node.ts";

/** A node's kind as the native tools say it, which is its entity's type. */
export const kindField = z.enum(["skill", "knowledge", "script", "env"]);
type KindName = z.output<typeof kindField>;

export const storedKind = (kind: KindName | undefined): NodeKind | undefined =>
  kind?.toUpperCase() as NodeKind | undefined;
export const shownKind = (kind: NodeKind): KindName => kind.toLowerCase() as KindName;

export const INSTRUCTIONS =
  "Before writing Python, look for a stored script with recall, and read it with skill_get. Run code with skill_run, " +
  "naming scripts in imports. When code works and may be needed again, store it with skill_save, described by what it " +
  "does. Never ask for a secret's value: the owner sets it with `cairn secret set`, and code reads it from os.environ.";
