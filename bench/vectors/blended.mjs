// Any number of facts whose vectors lie where real ones do. Each is a real sentence, moved a third of the way to another.
import { properNames } from "../vocabulary.mjs";

const FACTS_A_CALL = 5000;
const FACTS_AN_ENTITY = 200;

export function dot(a, b) {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += a[at] * b[at];
  return sum;
}

export function blendedFacts({ sentences }) {
  const places = new Map(sentences.map(({ text }, place) => [text.replace(/\s+/g, " "), place]));
  const texts = [...places.keys()];
  const main = [...places.values()];
  const partsOf = (n) => [main[n % main.length], (Math.imul(n + 1, 0x9e3779b1) >>> 8) % sentences.length];
  const numbers = new Map(texts.map((text, index) => [text, index]));
  const lengths = [];

  function blend(n) {
    const [one, other] = partsOf(n).map((place) => sentences[place].vector);
    const vector = new Float32Array(one.length);
    for (let at = 0; at < one.length; at++) vector[at] = one[at] + other[at] / 2;
    return vector;
  }

  return {
    /** Adds the facts from `from` up to `until`, and gives their ids. */
    async remember(store, from, until) {
      const ids = [];
      for (let start = from; start < until; start += FACTS_A_CALL) {
        const facts = Array.from({ length: Math.min(FACTS_A_CALL, until - start) }, (_, offset) => {
          const n = start + offset;
          const text = `${texts[n % texts.length]} (${Math.floor(n / texts.length)})`;
          return { about: properNames[Math.floor(n / FACTS_AN_ENTITY) % properNames.length], text };
        });
        ids.push(...(await store.call("remember", { facts })).facts.map(({ id }) => id));
      }
      return ids;
    },

    vectorOf(text) {
      const [, sentence, round = 0] = /^(.*) \((\d+)\)$/.exec(text) ?? [];
      return blend((numbers.get(sentence) ?? 0) + round * texts.length);
    },

    /** The numbers of the ten closest of the first `size` facts. */
    exactTopTen(query, size) {
      while (lengths.length < size) {
        const vector = blend(lengths.length);
        lengths.push(Math.sqrt(dot(vector, vector)));
      }
      const cosines = sentences.map(({ vector }) => dot(vector, query));
      let best = [];
      for (let n = 0; n < size; n++) {
        const [one, other] = partsOf(n);
        const cosine = (cosines[one] + cosines[other] / 2) / lengths[n];
        if (best.length < 10 || cosine > best[9].cosine)
          best = [...best, { n, cosine }].sort((a, b) => b.cosine - a.cosine).slice(0, 10);
      }
      return best.map(({ n }) => n);
    },
  };
}
