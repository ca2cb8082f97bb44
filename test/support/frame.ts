/** The items of a frame, each with the heading that it is under. A relation's `text` is all of its statement. */
export function itemsIn(frame = "") {
  let section: string | undefined;
  return frame.split("\n").flatMap((line) => {
    if (line.startsWith("# ")) section = line.slice(2);
    const [, marks, said] = /^\[([^\]]+)\] (.*)$/.exec(line) ?? [];
    if (!marks) return [];
    const [id, ...notes] = marks.split("; ");
    const [, about, text = said] = /^(.*?): (.*)$/.exec(said) ?? [];
    const noted = (start: string) => notes.find((note) => note.startsWith(start))?.slice(start.length);
    return { id, section, notes, about, text, project: noted("project "), outdatedBy: noted("may be outdated by ") };
  });
}
