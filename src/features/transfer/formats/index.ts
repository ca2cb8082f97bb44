import type { Formats } from "./format.ts";

/** Cairn's formats, with those that profiles offer. The first that recognises an input, or a file's ending, gets it. */
export function formatsWith(offered: readonly Partial<Formats>[]): Formats {
  const theirs = offered.flatMap(({ imports = [] }) => imports);
  const formats: Formats = {
    imports: [
      { name: "cairn", load: async () => (await import("./cairn/import.ts")).cairnImporter },
      ...theirs.filter(({ lastResort }) => !lastResort),
      { name: "folder", load: async () => (await import("./folder/index.ts")).folderImporter(formats.imports) },
      { name: "skills", load: async () => (await import("./skills/index.ts")).skillsImporter },
      { name: "graphml", load: async () => (await import("./read-back/graphml.ts")).graphmlImporter },
      { name: "mermaid", load: async () => (await import("./read-back/mermaid.ts")).mermaidImporter },
      { name: "anki", load: async () => (await import("./read-back/anki.ts")).ankiImporter },
      { name: "chats", load: async () => (await import("./chats/index.ts")).chatsImporter },
      { name: "mem0", load: async () => (await import("./mem0/index.ts")).mem0Importer },
      { name: "curriculum", load: async () => (await import("./curriculum/index.ts")).curriculumImporter },
      { name: "csv", load: async () => (await import("./csv/import.ts")).csvImporter },
      { name: "markdown", load: async () => (await import("./markdown/index.ts")).markdownImporter },
      ...theirs.filter(({ lastResort }) => lastResort),
    ],
    exports: [
      { name: "cairn", load: async () => (await import("./cairn/export.ts")).cairnExporter },
      ...offered.flatMap(({ exports = [] }) => exports),
      { name: "markdown", load: async () => (await import("./markdown/index.ts")).markdownExporter },
      { name: "csv", load: async () => (await import("./csv/export.ts")).csvExporter },
      { name: "graphml", load: async () => (await import("./graphml-export.ts")).graphmlExporter },
      { name: "mermaid", load: async () => (await import("./mermaid-export.ts")).mermaidExporter },
      { name: "skills", load: async () => (await import("./skills/write-folder.ts")).skillsExporter },
      { name: "anki", load: async () => (await import("./anki-export.ts")).ankiExporter },
    ],
  };
  return formats;
}
