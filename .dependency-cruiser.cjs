// Imports point down this list only. See docs/architecture.md.
const LAYERS = [
  "surfaces/",
  "(app|catalog|migrations)\\.ts",
  "profiles/",
  "http/",
  "features/",
  "knowledge/",
  "ops/",
  "graph/",
  "(jobs|models)/",
  "db/",
  "settings/",
  "base/",
];

// Where a profile finds, reads and writes the store of the server that it replaces.
const OLD_STORES = "^src/profiles/[^/]+/store/";

const rule = (name, from, to) => ({ name, severity: "error", from, to });

module.exports = {
  forbidden: [
    ...LAYERS.slice(1).map((layer, index) =>
      rule(
        "layers-point-down",
        { path: `^src/${layer}` },
        { path: LAYERS.slice(0, index + 1).map((above) => `^src/${above}`) },
      ),
    ),
    rule(
      "features-meet-at-their-index",
      { path: "^src/features/([^/]+)/" },
      { path: "^src/features/", pathNot: ["^src/features/$1/", "^src/features/[^/]+/index\\.ts$"] },
    ),
    rule(
      "features-are-used-through-their-index",
      { path: "^src/", pathNot: ["^src/features/", OLD_STORES] },
      { path: "^src/features/", pathNot: "^src/features/[^/]+/index\\.ts$" },
    ),
    rule(
      "old-stores-are-formats-of-transfer",
      { path: OLD_STORES },
      { path: "^src/features/", pathNot: ["^src/features/transfer/", "^src/features/[^/]+/index\\.ts$"] },
    ),
    rule(
      "no-sql-above-features",
      { path: "^src/(http|profiles|surfaces)/", pathNot: OLD_STORES },
      { path: "node_modules/kysely/" },
    ),
    rule(
      "drivers-stay-in-db",
      { path: "^src/", pathNot: "^src/db/" },
      { path: "node_modules/(@photostructure/sqlite|pg)/" },
    ),
    rule("no-cycles", {}, { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } }),
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
