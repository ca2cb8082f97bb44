import { type Failure, Refusal } from "./api.ts";
import { plain, withoutPaths } from "./notices.ts";
import { go, type Params } from "./route.ts";

/** A button that mends a failure, or leads to where it can be mended. */
export interface Remedy {
  label: string;
  run(): unknown;
}

export interface Worded {
  message: string;
  fix?: string;
  remedy?: Remedy;
}

const visit = (label: string, page: string, params?: Params): Remedy => ({ label, run: () => go(page, params) });

type Rewording = (refusal: Refusal) => Partial<Worded>;

const each = (codes: string[], rewording: Rewording): Record<string, Rewording> =>
  Object.fromEntries(codes.map((code) => [code, rewording]));

const say =
  (fix: string, remedy?: () => Remedy): Rewording =>
  () => ({ fix, remedy: remedy?.() });

/** The server's fix, as far as a person can act on it. */
const ownFix: Rewording = ({ fix }) => ({ fix: plain(fix) });

const HISTORY = (): Remedy => visit("Open History", "history");
const RELOAD = (): Remedy => ({ label: "Reload", run: () => location.reload() });

/** `invalid_input` has many causes, which only its message tells apart. */
const BAD_INPUTS: [message: RegExp, rewording: Rewording][] = [
  [/^Nothing was imported: the date /, say("Choose how the dates are written, or correct that line.")],
  [/is read from a file/, say("Edit the file, or use another name.")],
  [
    /would end \(.*\) before it began/,
    () => ({ message: "It would end before it began.", fix: "Choose a later end or an earlier start." }),
  ],
  [
    /neither a statement nor a relation/,
    () => ({ message: "A fact cannot be empty.", fix: "Write a text, or a relation and what it links to." }),
  ],
  [/is a name for |is not the name of a user's|cannot name an/, say("Choose another name.")],
  [/no project was chosen/, say("Choose at least one.")],
  [/is later than until/, () => ({ message: "The first date is after the second.", fix: "Swap them, or clear one." })],
  [/^That cursor/, () => ({ message: "This list is out of date.", remedy: RELOAD() })],
];

/** What the page says for each of the server's codes. Where no `message` is given, the server's names the cause. */
const WORDINGS: Record<string, Rewording> = {
  unknown_finding: () => ({ message: "Nothing was changed: that finding is no longer as it was shown." }),
  invalid_input: (refusal) => ({
    message: withoutPaths(refusal.message),
    ...(BAD_INPUTS.find(([pattern]) => pattern.test(refusal.message))?.[1] ?? ownFix)(refusal),
  }),
  unsupported_format: ({ fix }) => ({
    fix: plain(fix) || "Choose an export, a CSV sheet, a chat archive or a document.",
  }),
  limit_exceeded: ({ message, details: { limit } }) => ({
    message: withoutPaths(message),
    fix: limit === "name" ? "Make it shorter." : "Make it shorter, or split it.",
  }),
  unauthenticated: say("Use a new link or token."),
  forbidden: ({ message }) =>
    / needs the \w+ role/.test(message)
      ? { message: "Your role does not allow this.", fix: "Ask the owner to do it." }
      : { fix: "Ask the owner." },
  ...each(["policy_gated", "policy_readonly"], say("The owner can change the policy in Settings.")),
  pinned: () => ({
    message: "Nothing was changed: this would alter a pinned fact.",
    fix: "The owner must unpin it first.",
  }),
  kept_rule: () => ({ message: "Nothing was changed: only the owner can change a kept rule." }),
  owners_change: say("Only the owner can undo it."),
  rejected: say("The owner can allow it again in Settings.", () => visit("See what was rejected", "settings")),
  spending_cap: say("Wait for next month, or have the cap raised in the server’s settings."),
  unknown_entity: say("It may have been renamed, merged or forgotten.", () => visit("See all entities", "entities")),
  unknown_source: say("It may have been renamed or forgotten.", () => visit("See all sources", "sources")),
  unknown_node: say("It may have been renamed or removed.", () => visit("See all skills", "skills")),
  unknown_topic: ({ fix }) => ({ fix: fix.startsWith("Did you mean") ? plain(fix) : "Check its name." }),
  unknown_project: ({ details: { known } }) => {
    const [project] = Array.isArray(known) ? known : [];
    return {
      fix: "It may have been renamed or deleted.",
      remedy: project && visit(`Open ${project}`, "inbox", { project }),
    };
  },
  ...each(["unknown_fact", "unknown_id"], () => ({
    message: "Nothing was changed: that is no longer there.",
    fix: "Someone has changed or removed it since it was shown.",
    remedy: HISTORY(),
  })),
  unknown_change: say("", HISTORY),
  ...each(["unknown_folder", "unknown_job", "unknown_token", "not_followed"], say("It may have been removed already.")),
  ...each(["other_version", "unknown_operation"], () => ({
    message: "Cairn was upgraded after this page was opened.",
    remedy: RELOAD(),
  })),
  ambiguous_secret: () => ({
    message: "Nothing was erased: these words hide more than one secret.",
    fix: "Select more of the text around the one you mean, or erase the fact or passage that has it.",
  }),
  ambiguous_name: say("Use one of those names exactly."),
  ...each(["name_taken", "id_taken"], ({ message }) => ({
    fix: message.includes("an entity")
      ? "Choose another name or, if they are one thing, use Merge."
      : "Choose another name.",
  })),
  fact_exists: () => ({
    message: "Nothing was changed: another fact says that already.",
    fix: "Forget this one instead.",
  }),
  ...each(["prerequisite_cycle", "contains_cycle"], say("Remove one of those links first.")),
  changed_since_shown: () => ({
    message: "Nothing was decided: it changed after it was shown.",
    fix: "The page now has the new version. Read it, and decide again.",
  }),
  start_needed: () => ({
    message: "This follows an earlier value, so it needs a start.",
    fix: "Give the right start, or forget the earlier value first.",
  }),
  already_undone: () => ({ message: "That was undone already.", remedy: HISTORY() }),
  undo_blocked: ({ details: { change } }) => ({
    message: "Later changes build on this.",
    fix: "It can only be undone together with them.",
    remedy: visit("See which", "history", { undo: String(change) }),
  }),
  undo_conflict: () => ({
    message: "These changes cannot be undone together.",
    fix: "Undo them one at a time, newest first.",
  }),
  no_secret_key: say("Whoever runs the server must give it one."),
  ...each(["rate_limited", "too_many_queries", "database_busy", "database_unavailable"], say("Try again shortly.")),
  disk_failure: () => ({
    message: "Nothing was changed: the server is out of space, or its disk is failing.",
    fix: "Free some space there, then try again.",
  }),
  database_unwritable: say("Whoever runs the server must allow it to write there."),
  database_damaged: say("Whoever runs the server must restore a backup."),
  store_upgraded: say("Whoever runs the server must restart it with the newer Cairn."),
  upload_interrupted: () => ({ message: "Nothing was done: the file did not arrive whole.", fix: "Try again." }),
  internal: say("The server’s log has the details."),
};

/** A failure as the page says it. */
export function worded(failure: Failure): Worded {
  if (!(failure instanceof Refusal)) return { message: failure.message, fix: failure.fix };
  return { message: failure.message, ...(WORDINGS[failure.code] ?? ownFix)(failure) };
}
