export const isMarkdown = (path: string): boolean => /\.(md|markdown)$/i.test(path);
export const isText = (path: string): boolean => isMarkdown(path) || /\.(txt|text)$/i.test(path);

/** Whether `readDocument` is meant for a file of this name. */
export const isDocument = (path: string): boolean => isText(path);
