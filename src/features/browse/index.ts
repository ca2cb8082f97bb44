import type { Feature } from "../../ops/feature.ts";
import { change } from "./change.ts";
import { entities } from "./entities.ts";
import { entity } from "./entity.ts";
import { fact } from "./fact.ts";
import { inbox } from "./inbox.ts";
import { countLabels, labelTallies } from "./labels.ts";
import { neighbours } from "./neighbours.ts";
import { unsettledPairs } from "./pairs.ts";
import { pulse } from "./pulse.ts";
import { rules } from "./rules.ts";
import { source } from "./source.ts";
import { sources } from "./sources.ts";
import { labels } from "./tables.ts";
import { tasks } from "./tasks.ts";

export { entitiesByName, newestEntities } from "./entities.ts";
export { elsewhereLine, type InboxItem, inbox } from "./inbox.ts";
export { labelCounts, mayBeShortened } from "./labels.ts";
export { describeSource, sourceHeading, sourceLine, sourcesFrom } from "./sources.ts";

export const browse: Feature = {
  commands: [inbox, unsettledPairs, rules, tasks, fact, entity, entities, neighbours, change, sources, source, pulse],
  tables: [labels],
  derived: [labelTallies],
  followers: [countLabels],
};
