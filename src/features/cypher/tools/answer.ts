import { LRUCache } from "lru-cache";
import type { z } from "zod";
import { optionalAsOf } from "../../../base/time.ts";
import type { OpContext } from "../../../ops/define.ts";
import { Page } from "../../../ops/paging.ts";
import { QueryError } from "../errors.ts";
import { runQuery } from "../run/query.ts";
import type { CypherStatement } from "../syntax/ast.ts";
import { keysOfQuery } from "../syntax/keys.ts";
import { parse } from "../syntax/parse.ts";
import { Snapshot } from "../tables/snapshot.ts";
import { tableStore } from "../tables/store.ts";
import { fromJson } from "../values/json.ts";
import { queryFailure } from "./failure.ts";
import { mentionsOf } from "./mentions.ts";
import { foundNothing, misnamed } from "./misnamed.ts";
import { pageOf } from "./pages.ts";
import type { queryInput, queryOutput } from "./shapes.ts";
import { unknownNames } from "./unknown.ts";

/** Programs ask the same query again with other parameters, and paging repeats one. */
const statements = new LRUCache<string, CypherStatement>({
  maxSize: 50_000,
  sizeCalculation: ({ text }) => text.length,
  memoMethod: (text) => parse(text),
});

export async function answer(
  input: z.output<typeof queryInput>,
  context: OpContext,
): Promise<z.output<typeof queryOutput>> {
  const asOf = optionalAsOf(input.asOf);
  const page = new Page(input, context);
  const limits = {
    milliseconds: context.runtime.settings.cypherTimeout * 1000,
    rows: (page.from[0] ?? 0) + page.mostItems,
  };
  try {
    const statement = statements.memo(input.query);
    const parameters = new Map(Object.entries(input.parameters ?? {}).map(([name, value]) => [name, fromJson(value)]));
    return await context.graph.readLong(async (view) => {
      const snapshot = new Snapshot(view, asOf ?? view.now, limits.milliseconds, keysOfQuery(statement.query));
      const store = tableStore(snapshot);
      const result = await runQuery(statement, { store, parameters, now: view.now, limits, signal: context.signal });
      const mentions = mentionsOf(statement.query);
      for (const notice of await unknownNames(snapshot, mentions)) context.notice(notice);
      const steps = result.plan?.map((step) => [step]);
      if (!steps && foundNothing(result.rows)) {
        for (const notice of await misnamed(view, mentions.names, parameters)) context.notice(notice);
      }
      return pageOf(steps ? { ...result, columns: ["plan"], rows: steps } : result, page, context);
    });
  } catch (error) {
    throw error instanceof QueryError ? queryFailure(input.query, error) : error;
  }
}
