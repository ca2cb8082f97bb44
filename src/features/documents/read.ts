import { z } from "zod";
import { distinct } from "../../base/lists.ts";
import { indent } from "../../base/text.ts";
import { textsOf, versionOf } from "../../knowledge/sources/exact.ts";
import { defineOp, limited } from "../../ops/define.ts";
import { documentHeading, headingsOf } from "./headings.ts";

export const documentRead = defineOp({
  name: "document_read",
  summary: "Read whole documents, exactly as they were written.",
  access: "reader",
  cli: { unlisted: true, args: ["names"], examples: ["notes/todo.md"] },
  input: z.object({ names: z.array(limited("name")).max(100).describe("Up to 100") }),
  output: z.object({
    documents: z
      .array(documentHeading.extend({ text: z.string(), version: z.string().describe("What ifVersion takes") }))
      .describe("Those that exist, in the order asked"),
  }),

  run: ({ names }, { graph }) =>
    graph.read(async (view) => {
      const deliveries = await view.find("sources", "name", distinct(names));
      const headings = await headingsOf(view, deliveries);
      const texts = await textsOf(view, deliveries);
      const documents = distinct(names).flatMap((name) => {
        const [heading, text = ""] = [headings.get(name), texts.get(name)];
        return heading ? { ...heading, text, version: versionOf(text) } : [];
      });
      return { documents };
    }),

  text: ({ documents }) => documents.map(({ name, text }) => indent(`${name}:\n${text}`)).join("\n") || "No documents.",
});
