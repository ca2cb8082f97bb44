import { digest } from "../../base/text.ts";
import type { Scratch } from "../../db/sqlite/scratch.ts";
import { coincide, type Period } from "../../graph/facts.ts";
import type { NewnessTest } from "./import-batch.ts";

/** A dry run rolls each batch back, so it notes digests of what they would have added, to know a repeat by. */
export function rehearsal(notes: Scratch): NewnessTest {
  const key = (...parts: string[]): string => digest(JSON.stringify(parts));
  return {
    entity: (name) => notes.add(key("entity", name)),

    fact(said, { valid_from, valid_from_ms, valid_until, valid_until_ms }) {
      const [claim, period] = [key("fact", ...said), { valid_from, valid_from_ms, valid_until, valid_until_ms }];
      const earlier: Period[] = JSON.parse(notes.get(claim) ?? "[]");
      if (earlier.some((other) => coincide(other, period))) return false;
      notes.set(claim, JSON.stringify([...earlier, period]));
      return true;
    },

    passages({ name, digest: content, distinctive }, fresh) {
      const first = notes.get(key("source", content));
      if (distinctive && first !== undefined && first !== name) return 0;
      const passages = fresh.reduce((sum, piece) => sum + (notes.add(piece.key) ? piece.parts.length : 0), 0);
      if (passages > 0) notes.set(key("source", content), name);
      return passages;
    },
  };
}
