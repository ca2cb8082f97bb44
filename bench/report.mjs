import { readFileSync } from "node:fs";
import { availableParallelism, cpus, loadavg, totalmem } from "node:os";

export const figure = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });
export const count = (value) => value.toLocaleString("en");

export const amount = (value, unit) => (Number.isNaN(value) ? "" : `${figure(value)} ${unit}`);

export function verdict(value, met) {
  if (Number.isNaN(value)) return "not measured";
  return met ? "met" : "**missed**";
}

/** A row where the official server's figure must be at least `times` Cairn's. */
export function against(measure, { cairn, official, unit, times }) {
  const ratio = official / cairn;
  const better = unit === "MB" ? "× smaller" : "× faster";
  const target = times < 1 ? `at most ${amount(1 / times, "× as long")}` : amount(times, better);
  const figures = [amount(cairn, unit), amount(official, unit), amount(ratio, better)];
  return [measure, ...figures, target, verdict(ratio, ratio >= times)];
}

/** A row where Cairn's figure may grow at most `times` from one size to another. */
export function growth(measure, { from, to, unit, times }) {
  const ratio = to / from;
  const span = `${figure(from)} → ${amount(to, unit)}`;
  return [measure, span, "", amount(ratio, "×"), `at most ${times} ×`, verdict(ratio, ratio <= times)];
}

/** A row that is judged by itself. */
export function alone(measure, { value, unit, target, met }) {
  return [measure, amount(value, unit), "", "", target, verdict(value, met)];
}

function setting() {
  const manifest = new URL("../node_modules/@modelcontextprotocol/server-memory/package.json", import.meta.url);
  const { name, version } = JSON.parse(readFileSync(manifest, "utf8"));
  const hardware = `${cpus()[0]?.model}, ${availableParallelism()} cores, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  return `${hardware}; ${process.platform} ${process.arch}; Node ${process.versions.node}; \`${name}\` ${version}.`;
}

function load() {
  const [, average] = loadavg();
  return `The five-minute load average was ${average.toFixed(1)}. Much above 1, other work has disturbed the times.`;
}

export function formatReport(results) {
  const header = ["measure", "Cairn", "official server", "ratio", "target", "result"];
  const common = [header, ...results.flatMap(({ rows }) => rows)];
  const tables = [common, ...results.map(({ table = [] }) => table)].filter((table) => table.length > 1);
  const notes = [setting(), load(), ...results.flatMap(({ notes }) => notes)];
  return [...tables.map(formatTable), notes.map((note) => `- ${note}`).join("\n")].join("\n\n");
}

function formatTable([header, ...rows]) {
  const rule = header.map((name) => (["measure", "target", "result"].includes(name) ? "---" : "--:"));
  return [header, rule, ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
