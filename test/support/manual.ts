// Reads the manual's Markdown, as far as its tests need.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "./process.ts";

const FENCE = /^ *```(\w*)\n([\s\S]*?)^ *```$/gm;

export const read = (path: string) => readFileSync(join(packageRoot, path), "utf8");

export const filesIn = (folder: string, extension: string) =>
  readdirSync(join(packageRoot, folder), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(extension))
    .map((name) => `${folder}/${name}`);

export const pages = ["README.md", "CHANGELOG.md", "examples/README.md", ...filesIn("docs", ".md")];

/** The content of each fenced block in one of these languages. */
export const blocksOf = (text: string, ...languages: string[]) =>
  [...text.matchAll(FENCE)].filter(([, language]) => languages.includes(language)).map(([, , content]) => content);

const outsideBlocks = (text: string) => text.replace(FENCE, "");
const SPAN = /(?<!`)(`+)(?!`)([\s\S]+?)(?<!`)\1(?!`)/g;

export const spansOf = (text: string) =>
  [...outsideBlocks(text).matchAll(SPAN)].map(([, , span]) => span.replace(/\s+/g, " ").replaceAll("\\|", "|"));

/** The targets of the links and images that stay within the repository. */
export const linksOf = (text: string) =>
  [
    ...outsideBlocks(text)
      .replace(SPAN, "code")
      .matchAll(/\]\(([^)\s]+)\)/g),
  ]
    .map(([, target]) => target)
    .filter((target) => !/^https?:/.test(target));

/** The anchors that GitHub gives the headings. */
export const anchorsOf = (text: string) =>
  [...outsideBlocks(text).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
