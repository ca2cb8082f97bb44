// Logistic regression by Adam. A row is `{ values, right, counts? }`.
import { dot } from "./learn.mjs";

const [STEPS, RATE] = [400, 0.15];

export const oddsOf = ({ bias, weights }, values) => bias + dot(weights, values);
export const likelihood = (model, values) => 1 / (1 + Math.exp(-oddsOf(model, values)));

/** `decay` holds the weights near 0, and `signs` each to its side of it. */
export function logistic(rows, { decay, signs = [] }) {
  const width = rows[0].values.length;
  const all = new Float64Array(width + 1).fill(-5, -1);
  const [speed, size] = [all.map(() => 0), all.map(() => 0)];
  const model = () => ({ weights: all.subarray(0, -1), bias: all.at(-1) });
  for (let step = 1; step <= STEPS; step++) {
    const [slopes, now] = [all.map((weight, at) => (at < width ? decay * weight : 0)), model()];
    for (const { values, right, counts = 1 } of rows) {
      const error = counts * (likelihood(now, values) - right);
      for (let at = 0; at < width; at++) slopes[at] += error * values[at];
      slopes[width] += error;
    }
    for (const [at, slope] of slopes.entries()) {
      speed[at] = 0.9 * speed[at] + 0.1 * slope;
      size[at] = 0.99 * size[at] + 0.01 * slope ** 2;
      all[at] -= (RATE * speed[at]) / (Math.sqrt(size[at] / (1 - 0.99 ** step)) + 1e-9);
      if (all[at] * signs[at] < 0) all[at] = 0;
    }
  }
  return model();
}
