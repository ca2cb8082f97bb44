import type { Element } from "@mixmark-io/domino";
import Turndown from "turndown";

const WIDEST_SPAN = 100;

const turndown = new Turndown({ headingStyle: "atx", codeBlockStyle: "fenced", emDelimiter: "*", hr: "***", br: "" });
// Only what would begin a block is escaped, so that `snake_case` is still found and quoted as it was written.
turndown.escape = (text) => text.replace(/^(?=#{1,6} |```|~~~|>|[-=]{3,}$|<[a-z!?/])/i, "\\");

const rules: Record<string, (content: string, node: Element) => string> = {
  img: (_, node) => node.getAttribute("alt") ?? "",
  a(content, node) {
    const href = node.getAttribute("href") ?? "";
    const isKept = /^https?:/i.test(href) && content.trim() !== "" && content !== href && !content.includes("\n");
    return isKept
      ? `[${content}](${href.replace(/[()\s]/g, (sign) => ({ "(": "%28", ")": "%29" })[sign] ?? "%20")})`
      : content;
  },
  "del,s,strike": (content) => `~~${content}~~`,
  // 10<sup>6</sup> is not 106.
  sup: (content) => (/^[-−+]?\d/.test(content) ? `^${content}` : content),
  pre(_, node) {
    for (const lineBreak of Array.from(node.querySelectorAll("br"))) lineBreak.textContent = "\n";
    const code = node.textContent.replace(/\n$/, "");
    const fence = "`".repeat((code.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), 3));
    const language = /language-([\w+#-]+)/.exec(node.querySelector("code")?.getAttribute("class") ?? "")?.[1] ?? "";
    return `\n\n${fence}${language}\n${code}\n${fence}\n\n`;
  },
  li(content, node) {
    const list = node.parentNode;
    const place = (): number =>
      Array.prototype.indexOf.call(list?.children, node) + (Number(list?.getAttribute("start")) || 1);
    const marker = list?.nodeName === "OL" ? `${place()}. ` : "- ";
    return `${marker}${content.trim().replace(/\n(?=.)/g, `\n${" ".repeat(marker.length)}`)}\n`;
  },
  table(content, node) {
    const rows = Array.from(node.querySelectorAll("tr"));
    const isLayout = rows.length < 2 || node.querySelector("table") || node.getAttribute("role") === "presentation";
    const grid = isLayout ? [] : gridOf(rows);
    if (!grid.some((row) => row.length > 1)) return `\n\n${content}\n\n`;
    return `\n\n${node.querySelector("caption")?.textContent.trim() ?? ""}\n\n${tableOf(grid)}\n\n`;
  },
};
for (const [names, replacement] of Object.entries(rules))
  turndown.addRule(names, { filter: names.split(","), replacement });

export const markdownOf = (root: Element): string => turndown.turndown(root).replaceAll("\u00ad", "");

/** A cell that spans rows is repeated in each, so that a row makes sense alone. */
function gridOf(rows: Element[]): string[][] {
  const grid = rows.map((): string[] => []);
  for (const [top, row] of rows.entries()) {
    let left = 0;
    for (const cell of Array.from(row.children)) {
      const span = (name: string): number => Math.max(1, Math.trunc(Number(cell.getAttribute(name))) || 1);
      const [text, width] = [markdownOf(cell), Math.min(span("colspan"), WIDEST_SPAN)];
      while (grid[top]?.[left] !== undefined) left++;
      for (const cells of grid.slice(top, top + span("rowspan")))
        for (let step = 0; step < width; step++) cells[left + step] = step === 0 ? text : "";
      left += width;
    }
  }
  return grid;
}

/** The first row is the header. */
export function tableOf(rows: string[][]): string {
  const length = rows.reduce((most, row) => Math.max(most, row.length), 0);
  const lineOf = (row: string[]): string =>
    `| ${Array.from({ length }, (_, at) => (row[at] ?? "").replace(/\s+/g, " ").replaceAll("|", "\\|")).join(" | ")} |`;
  return [rows[0] ?? [], Array(length).fill("---"), ...rows.slice(1)].map(lineOf).join("\n");
}
