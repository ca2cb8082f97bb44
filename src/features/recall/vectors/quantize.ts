/** One signed byte a dimension, the largest at ±127. Only the direction counts, so no scale is kept. */
export function toBytes(vector: Float32Array): Uint8Array {
  let largest = 0;
  for (let at = 0; at < vector.length; at++) largest = Math.max(largest, Math.abs(vector[at] as number));
  const bytes = new Uint8Array(vector.length);
  for (let at = 0; at < vector.length; at++) bytes[at] = Math.round(((vector[at] as number) * 127) / (largest || 1));
  return bytes;
}

function signed(bytes: Uint8Array): Int8Array {
  return new Int8Array(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function toUnit(bytes: Uint8Array): Float32Array {
  const vector = new Float32Array(signed(bytes));
  const length = Math.sqrt(vector.reduce((sum, value) => sum + value * value, 0)) || 1;
  return vector.map((value) => value / length);
}

/** `unit` has length 1, and as many dimensions as there are bytes. */
export function cosine(unit: Float32Array, bytes: Uint8Array): number {
  const values = signed(bytes);
  let product = 0;
  let squares = 0;
  for (let at = 0; at < values.length; at++) {
    const value = values[at] as number;
    product += value * (unit[at] as number);
    squares += value * value;
  }
  return squares === 0 ? 0 : product / Math.sqrt(squares);
}
