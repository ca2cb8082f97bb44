/** Pages of rows, each asked for by the last row of the one before, until one is empty. */
export async function* pagesAfter<Row>(next: (last?: Row) => Promise<Row[]>): AsyncGenerator<Row[]> {
  for (let rows = await next(); rows.length > 0; rows = await next(rows.at(-1))) yield rows;
}

/** What `open` gives. If that fails, it throws what `explain` makes of the cause. */
export async function* explained<T>(
  open: () => AsyncIterable<T> | Promise<AsyncIterable<T>>,
  explain: (cause: unknown) => Error,
): AsyncGenerator<T> {
  try {
    yield* await open();
  } catch (cause) {
    throw explain(cause);
  }
}
