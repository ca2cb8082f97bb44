// Every check of a sound store.
import { alone, count } from "../report.mjs";

const SIZE = 20_000;
const SECONDS = 3.8;

export async function doctor(workspace) {
  const { db } = await workspace.stores(SIZE);
  const value = (await workspace.runCairn("doctor", "--db", db)).ms / 1000;
  const judged = { value, unit: "s", target: `under ${SECONDS} s`, met: value < SECONDS };
  return { rows: [alone(`doctor, ${count(SIZE)} entities`, judged)], notes: [] };
}
