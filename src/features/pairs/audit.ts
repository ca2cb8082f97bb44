import type { Derived } from "../../graph/derived.ts";

/** A guess depends on what was known when it was made, so it cannot be worked out again. But none may lie ahead of the project. */
export const pairsFound: Derived = {
  name: "pairs",
  version: 1,
  steps: () => [
    async (audit) => {
      const { session, project } = audit.view;
      const pairs = session.sql.selectFrom("fact_pairs").selectAll().where("project_id", "=", project.id);
      const unborn = pairs.where((eb) =>
        eb.or(
          (["older_id", "newer_id", "older_learned_in", "newer_learned_in"] as const).map((column) =>
            eb(column, ">", project.counter),
          ),
        ),
      );
      await audit.compare("fact_pairs", ["older_id", "newer_id"], [], await unborn.execute());
      const progress = session.sql.selectFrom("pair_progress").selectAll().where("project_id", "=", project.id);
      await audit.compare(
        "pair_progress",
        ["method"],
        [],
        await progress.where("added_in", ">", project.counter).execute(),
      );
    },
  ],
};
