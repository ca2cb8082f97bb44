/** One signed byte a dimension, the largest at ±127. Only the direction counts, so no scale is kept. */
export function toBytes(vector: Float32Array): Uint8Array {
  let largest = 0;
  for (let at = 0; at < vector.length; at++) largest = Math.max(largest, Math.abs(vector[at] as number));
  const bytes = new Uint8Array(vector.length);
  for (let at = 0; at < vector.length; at++) bytes[at] = Math.round(((vector[at] as number) * 127) / (largest || 1));
  return bytes;
}

export function toUnit(bytes: Uint8Array): Float32Array {
  const vector = new Float32Array(new Int8Array(bytes.buffer, bytes.byteOffset, bytes.length));
  const length = Math.sqrt(vector.reduce((sum, value) => sum + value * value, 0)) || 1;
  return vector.map((value) => value / length);
}

/** `unit` has length 1, and as many dimensions as there are bytes. */
export function cosine(unit: Float32Array, bytes: Uint8Array): number {
  let product = 0;
  let squares = 0;
  for (let at = 0; at < bytes.length; at++) {
    // Read as signed in place: a view for each of hundreds of vectors costs more.
    const value = ((bytes[at] as number) << 24) >> 24;
    product += value * (unit[at] as number);
    squares += value * value;
  }
  return squares === 0 ? 0 : product / Math.sqrt(squares);
}
