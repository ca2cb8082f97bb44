import { defineConfig } from "vitest/config";
import usual from "./vitest.config.ts";

/** The tests that start a real Neo4j. They need Java and Maven, so `npm test` leaves them out. */
export default defineConfig({
  test: { ...usual.test, include: ["test/profiles/skills/neo4j/*.neo4j.ts"], hookTimeout: 300_000 },
});
