import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

function licenceText(folder) {
  // Its packages only link to their licence.
  if (/onnxruntime-\w+$/.test(folder)) return readFileSync(new URL("onnxruntime-licence.txt", import.meta.url), "utf8");
  const names = readdirSync(folder, { withFileTypes: true }).flatMap((entry) => (entry.isFile() ? [entry.name] : []));
  const read = (pattern) =>
    names.filter((name) => pattern.test(name)).map((name) => readFileSync(join(folder, name), "utf8"));
  const files = read(/^(licen[sc]e|copying|notice)/i);
  if (files.length > 0) return files.join("\n");
  // Some packages keep their licence at the end of the README.
  return /^(?:#+ *licen[sc]e|licen[sc]e\s+[-=]{3})[\s\S]*/im.exec(read(/^readme/i).join("\n"))?.[0];
}

/** The licence of every package that has a file among the bundle's inputs. */
export function notices(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const sections = [...folders].sort().map((folder) => {
    const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const text =
      licenceText(folder) ?? `The package has no licence file. Its author: ${author?.name ?? author ?? "not given"}.`;
    return `${name} ${version} (${license ?? "see below"})\n\n${text.trim()}\n`;
  });
  return ["Cairn's bundle includes these packages.\n", ...sections].join(`\n${"=".repeat(80)}\n`);
}
