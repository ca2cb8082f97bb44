/** Remembers the latest answer. Neighbouring facts are mostly about one entity, whose name is then read once. */
export function keepingLast<T>(read: (text: string) => T): (text: string) => T {
  let last: { text: string; value: T } | undefined;
  return (text) => {
    if (last?.text !== text) last = { text, value: read(text) };
    return last.value;
  };
}
