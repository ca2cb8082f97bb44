import { createReadStream } from "node:fs";
import { Readable } from "node:stream";
import { digest } from "../../../../base/text.ts";
import { describeFile, fromFile } from "../../import-file.ts";
import type { Importer } from "../format.ts";

/** Python's `print` writes single quotes. Such a file is taken too, so that the error can say how to save it. */
const MEMORY = /["']memory["']\s*:\s*["']/;
const BESIDE_IT = /["'](?:(?:user|agent|run|app)(?:_id|Id)|hash|created(?:_at|At))["']\s*:/;
const EMPTY = /^\{[^[]*"results"\s*:\s*\[\s*\]/;

export const mem0Importer: Importer = {
  recognises({ head }) {
    const start = head.toString().trimStart();
    return /^[[{]/.test(start) && ((MEMORY.test(start) && BESIDE_IT.test(start)) || EMPTY.test(start));
  },

  async run({ path }, request, context) {
    const { fingerprint } = await describeFile(path);
    const content = { name: path, store: path, fingerprint, chunks: fromFile(path, () => createReadStream(path)) };
    return (await import("./import.ts")).importMem0(content, request, context);
  },

  async runText(text, request, context) {
    const chunks = Readable.from([Buffer.from(text)]);
    const content = { name: "the text", store: digest(text), fingerprint: "text", chunks };
    return (await import("./import.ts")).importMem0(content, request, context);
  },
};
