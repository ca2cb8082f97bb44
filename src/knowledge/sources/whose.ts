// A chat's "User" is the member who stored it, and a reader must not take that for their own.
import { z } from "zod";
import { idsOf } from "../../base/lists.ts";
import type { Passage } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { storedByOthers } from "../entities/members.ts";
import { isSelfWord } from "../entities/self-words.ts";

export const whoseField = z.string().optional().describe('Whose chat or "User" this is, if not the caller\'s');

/** By id, for the turns of other members' chats. */
export const whoseTurns = (view: View, passages: readonly Passage[]): Promise<Map<number, string>> =>
  storedByOthers(view, "passages", idsOf(passages.filter(({ speaker }) => speaker !== null)));

/** A speaker or a subject, as it is shown. */
export const toldApart = (name: string, whose?: string): string =>
  whose && isSelfWord(name) ? `${name} (${whose})` : name;

export const whoseNote = (whose?: string): string | undefined => whose && `of ${whose}, not of your user`;
