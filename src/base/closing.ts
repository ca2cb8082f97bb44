/** Lends what is being opened to `work`, and closes it however that ends. */
export async function using<Open extends { close(): Promise<void> }, T>(
  opening: Promise<Open>,
  work: (open: Open) => Promise<T>,
): Promise<T> {
  const open = await opening;
  return work(open).finally(() => open.close());
}
