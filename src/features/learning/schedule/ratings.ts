/** Each rating as an SM-2 quality, which is what the log holds. */
export const QUALITIES = { again: 1, hard: 3, good: 4, easy: 5 } as const;
export type Rating = keyof typeof QUALITIES;

export function ratingOf(quality: number): Rating {
  return quality < 3 ? "again" : quality === 3 ? "hard" : quality === 4 ? "good" : "easy";
}
