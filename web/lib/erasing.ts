import { signal } from "@preact/signals";
import type { Input } from "./api.ts";

/** What the owner is about to erase: some words wherever they stand, or a record. */
export type Erasing =
  | { words: string }
  | {
      /** Such as "this fact". */
      what: string;
      shown: string;
      target: Pick<Input<"erase">, "ids" | "source">;
      onErased?(): void;
    };

/** Setting it opens the dialog, which the shell holds, so that it outlasts the row that it erases. */
export const erasing = signal<Erasing | undefined>();

/** Offers "Erase these words everywhere" for a text, which the owner can trim. */
export function eraseWords(words = ""): void {
  erasing.value = { words };
}
