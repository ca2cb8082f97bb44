// A linear model of which candidates answer a question. An example is `{ set, rows, gold }`: a row of features for each
// candidate, and the places of the right ones.
import { Random } from "../../bench/random.mjs";

const EPOCHS = 60;
const BATCH = 16;
const RATE = 0.02;
/** Holds weights near 0, on features of unit spread. */
const DECAY = 0.0005;
/** Ranking within one question cannot say how a fact compares with a turn, as no set has both. Absolute odds can. */
const ABSOLUTE = 0.02;

export function dot(weights, row) {
  let sum = 0;
  for (let at = 0; at < row.length; at++) sum += weights[at] * row[at];
  return sum;
}

/** Each feature's spread among the rows that have it. */
function spreadsOf(examples, width) {
  const [squares, counts] = [new Float64Array(width), new Float64Array(width)];
  for (const { rows } of examples) {
    for (const row of rows) {
      for (let at = 0; at < width; at++) {
        squares[at] += row[at] ** 2;
        counts[at] += row[at] !== 0;
      }
    }
  }
  return squares.map((sum, at) => Math.sqrt(sum / counts[at]) || 1);
}

/** How the loss moves with each row's score: each right row against all the wrong ones, and each row against the bias. */
function slopes(scores, gold, bias) {
  const odds = scores.map((score) => Math.exp(Math.min(30, score + bias)));
  const wrong = odds.reduce((sum, one, at) => sum + (gold.includes(at) ? 0 : one), 0);
  const pull = gold.reduce((sum, at) => sum + 1 / (odds[at] + wrong), 0);
  const absolute = odds.map((one, at) => ABSOLUTE * (one / (1 + one) - gold.includes(at)));
  const ranking = odds.map((one, at) => (gold.includes(at) ? -wrong / (one + wrong) : one * pull) / gold.length);
  return { rows: ranking.map((slope, at) => slope + absolute[at]), bias: absolute.reduce((a, b) => a + b) };
}

/** By Adam. The questions of a large set each count for less, so that it does not decide alone. */
export function learn(given) {
  const examples = given.filter(({ gold }) => gold.length > 0);
  const width = examples[0].rows[0].length;
  const spreads = [...spreadsOf(examples, width), 1];
  const sizes = {};
  for (const { set } of examples) sizes[set] = (sizes[set] ?? 0) + 1;
  const mean = examples.reduce((sum, { set }) => sum + sizes[set] ** -0.25, 0) / examples.length;
  const [scaled, first, second] = [0, 0, 0].map(() => new Float64Array(width + 1));
  scaled[width] = -8;
  const random = new Random("fit");
  const steps = Math.ceil((EPOCHS * examples.length) / BATCH);
  for (let step = 1; step <= steps; step++) {
    const weights = scaled.map((weight, at) => weight / spreads[at]);
    const gradient = scaled.map((weight, at) => (at < width ? DECAY * weight : 0));
    for (let drawn = 0; drawn < BATCH; drawn++) {
      const { set, rows, gold } = examples[Math.floor(random.next() * examples.length)];
      const share = sizes[set] ** -0.25 / mean / BATCH;
      const slope = slopes(
        rows.map((row) => dot(weights, row)),
        gold,
        weights[width],
      );
      gradient[width] += share * slope.bias;
      for (const [index, row] of rows.entries()) {
        const by = share * slope.rows[index];
        if (Math.abs(by) > 1e-6) for (let at = 0; at < width; at++) gradient[at] += (by * row[at]) / spreads[at];
      }
    }
    for (const [at, slope] of gradient.entries()) {
      first[at] = 0.9 * first[at] + 0.1 * slope;
      second[at] = 0.999 * second[at] + 0.001 * slope ** 2;
      scaled[at] -= (2 * RATE * (1 - step / steps) * first[at]) / (Math.sqrt(second[at] / (1 - 0.999 ** step)) + 1e-8);
    }
  }
  return Array.from(scaled, (weight, at) => weight / spreads[at]);
}

/** The share of the right documents among the best `k`, over all of a set's questions. */
export function recallOf(weights, examples) {
  const shares = examples.map(({ rows, ids, wanted, k }) => {
    const order = rows.map((row, at) => [dot(weights, row), ids[at]]).sort(([a], [b]) => b - a);
    const best = [...new Set(order.map(([, id]) => id))].slice(0, k);
    return wanted.filter((id) => best.includes(id)).length / wanted.length;
  });
  return (100 * shares.reduce((a, b) => a + b, 0)) / shares.length;
}

/** So many of the questions that have an answer may be called weak. */
const DOUBTED = 0.07;

/** A logistic model of whether a question is answered, with its bias moved so that below 0 means weak. */
export function learnDoubt(answers) {
  const names = Object.keys(answers[0].signs);
  const rows = answers.map(({ signs }) => Object.values(signs));
  const kindOf = ({ set, answered, real }) => `${set === "everyday"} ${answered} ${real}`;
  const sizes = {};
  for (const one of answers) sizes[kindOf(one)] = (sizes[kindOf(one)] ?? 0) + 1;
  const weights = names.map(() => 0);
  const shares = answers.map((one) => (one.answered ? 1 : 0.67) / sizes[kindOf(one)]);
  const speed = names.map(() => 0);
  for (let step = 0; step < 600; step++) {
    const gradient = weights.map((weight, at) => (at > 0 ? 0.002 * weight : 0));
    rows.forEach((row, index) => {
      const slope = shares[index] * (1 / (1 + Math.exp(-dot(weights, row))) - answers[index].answered);
      for (let at = 0; at < row.length; at++) gradient[at] += slope * row[at];
    });
    for (const [at, slope] of gradient.entries()) {
      speed[at] = 0.9 * speed[at] + slope;
      weights[at] -= 0.2 * speed[at];
    }
  }
  const cut = (isPassage) => {
    const own = rows.filter((row, index) => answers[index].answered && row.at(-1) === isPassage);
    const scores = own.map((row) => dot(weights, row)).sort((a, b) => a - b);
    return scores[Math.floor(scores.length * DOUBTED)] ?? 0;
  };
  const [facts, passages] = [cut(0), cut(1)];
  weights[0] -= facts;
  weights[names.length - 1] -= passages - facts;
  return Object.fromEntries(names.map((name, at) => [name, weights[at]]));
}

export const callsWeak = (weights, { signs }) => dot(Object.values(weights), Object.values(signs)) < 0;
