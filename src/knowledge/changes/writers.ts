import type { Change } from "../../graph/schema.ts";

/** The stages of extraction. What they write is not the word of the user who asked for it. */
const EXTRACTING = /^(extraction|concepts|deduplication)(_by_model)?$/;

export function writerOf({
  user_name: user,
  client,
  operation,
}: Pick<Change, "user_name" | "client" | "operation">): string {
  if (user === null) return client;
  return EXTRACTING.test(operation) ? `${client}, asked by ${user}` : `${user} via ${client}`;
}

/** The user and the client in what `writerOf` gave. */
export function partsOfWriter(writer: string): string[] {
  return writer.includes(" via ") ? writer.split(" via ") : writer.split(", asked by ").reverse();
}
