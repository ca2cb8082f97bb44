// The cards that Cairn exports, as topics. Their tags are left out, as those of Anki have lost their spaces.
import { parse } from "csv-parse/sync";
import { streamImporter } from "../../import-file.ts";
import type { Importer } from "../format.ts";
import { byLine, decoded, type LineReader, NOT_AS_WRITTEN } from "./lines.ts";

const textIn = (html = ""): string => decoded(html.replaceAll("<br>", "\n"), /&#(\d+);/g);

const topicIn: LineReader = (line) => {
  if (/^(#|$)/.test(line)) return undefined;
  const [[front, back] = []] = parse(line, { delimiter: "\t", skip_records_with_error: true });
  return front
    ? { kind: "curriculum-topic", name: textIn(front), description: textIn(back) || undefined }
    : NOT_AS_WRITTEN;
};

export const ankiImporter: Importer = streamImporter(
  ({ head }) =>
    /^\s*#separator:Tab\s+#html:true\s+#notetype:Basic\s+#columns:Front\tBack\tTags\tGUID/.test(
      head.toString("utf8", 0, 200),
    ),
  byLine(() => topicIn),
);
