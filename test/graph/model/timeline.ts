// World time in the model.
import { compete, holdsAt, SINGLE_VALUED, sameClaim } from "./graph.ts";

/** The other facts that compete with this one and hold at some time. */
export function rivals(graph, fact) {
  return graph
    .all("fact")
    .filter((other) => other.key !== fact.key && compete(fact, other) && other.from < other.until);
}

/** Never lengthens a fact, nor ends it before it begins. */
export function endAt(graph, { key }, time) {
  const fact = graph.get(key);
  return graph.edit(fact, { until: Math.min(fact.until, Math.max(fact.from, time)) });
}

/** A fact ends the rival that holds at its start, and is ended by the next later one. */
export function settle(graph, { key }, now) {
  const undated = (other) => other.from === -Infinity && holdsAt(other, now);
  const given = graph.get(key);
  for (const rival of rivals(graph, given).filter(undated)) {
    if (given.until <= now && given.from < given.until) graph.edit(rival, { from: given.until });
    else if (undated(graph.get(key))) {
      const [older, newer] = graph.all("fact").filter((fact) => fact.key === key || fact.key === rival.key);
      endAt(graph, older, now);
      graph.edit(newer, { from: now });
    }
  }
  const fact = graph.get(key);
  const others = rivals(graph, fact);
  if (Number.isFinite(fact.from) && fact.from < fact.until) {
    for (const other of others) if (holdsAt(other, fact.from)) endAt(graph, other, fact.from);
  }
  return endAt(graph, fact, Math.min(...others.map((other) => other.from).filter((from) => from > fact.from)));
}

/** Adds a claim, or gives the fact that already says it the dates that it lacked. */
export function assertClaim(graph, claim, { from, until = Infinity }, now) {
  const line = graph.all("fact").filter((fact) => compete(fact, claim));
  const holds = (fact) => holdsAt(fact, from ?? Math.min(now, until - 1));
  const hasSameEnds = (fact) => until < Infinity && fact.from === from && fact.until === until;
  const twin = line.find((fact) => sameClaim(fact, claim) && (holds(fact) || hasSameEnds(fact)));
  // A later start for the same single value is a stay of its own.
  const returns = claim.relation === SINGLE_VALUED && until === Infinity && twin?.from > -Infinity && twin.from < from;
  if (twin && !returns) {
    if (twin.from === -Infinity && from <= now) graph.edit(twin, { from });
    if (twin.until === Infinity) endAt(graph, twin, until);
    return { key: twin.key, status: "known" };
  }
  const followsAnother = until > now && line.some((fact) => fact.from <= now);
  const fact = graph.addFact(claim, from ?? (followsAnother ? now : -Infinity), until);
  return { key: settle(graph, fact, now).key, status: "added" };
}
