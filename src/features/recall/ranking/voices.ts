/** Speakers, in lower case, that are a role in a chat. They are ordinary words too, so a query that has one names nobody. */
export const USERS = ["user", "human"];
const ASSISTANTS = ["assistant", "ai", "model", "bot"];
export const isRole = (speaker: string): boolean => USERS.includes(speaker) || ASSISTANTS.includes(speaker);

/** An assistant's name may be a person's too, so it counts only in a project where a "user" speaks. */
export function voiceOf(speaker: string, hasUser: boolean): "user" | "assistant" | undefined {
  if (USERS.includes(speaker)) return "user";
  return ASSISTANTS.includes(speaker) || (hasUser && ["claude", "chatgpt", "gemini"].includes(speaker))
    ? "assistant"
    : undefined;
}

/** "What did you recommend", "the recipe you gave me", "your advice"; but not "can you tell me". */
export const ASKS_ASSISTANT =
  /\b(?:(?:did|had|were) you|you(?:'ve|'d| have| had)? (?:\w+ly |just |once )?(?:\w+ed|said|told|gave|wrote|sent|made|put|drew|taught|recommend|suggest)|your|(?:assistant|claude|chatgpt)(?:'s|\s+(?:say|said|tell|told|gave|give|wrote|write|recommend\w*|suggest\w*|advi[sc]\w*)))\b/i;
