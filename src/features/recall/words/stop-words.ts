import { foldAccents } from "../../../base/text.ts";
import type { Language } from "./languages.ts";

/** Words that say how a thing is asked, not what about. They still count inside names. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  `a about after again all also am an and any are aren't as at be because been before being both but by can can't could
  couldn't did didn't do does doesn't doing don't during each for from had hadn't has hasn't have haven't having he he'd
  he'll he's her here here's hers herself him himself his how how's i i'd i'll i'm i've if in into is isn't it it's its
  itself just let's me might more most must my myself no nor not of on once only or other ought our ours ourselves shall
  she she'd she'll she's should shouldn't so some such than that that's the their theirs them themselves then there
  there's these they they'd they'll they're they've this those through to too until very was wasn't we we'd we'll we're
  we've were weren't what what's when when's where where's which while who who's whom whose why why's will with won't
  would wouldn't you you'd you'll you're you've your yours yourself yourselves
  的 了 是 在 和 我 你 他 她 它 吗 呢 吧 有 这 那 什么`.split(/\s+/),
);

const folded = new Map<Language, ReadonlySet<string>>();

export function stopWordsOf(language: Language): ReadonlySet<string> {
  const { stopWords, asking = "" } = language;
  const words =
    folded.get(language) ??
    new Set(foldAccents(`${stopWords.join("\n")}\n${asking.replaceAll(" ", "\n")}`).split(/\n\s*/));
  folded.set(language, words);
  return words;
}
