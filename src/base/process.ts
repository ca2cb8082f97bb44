/** The key of the environment data that tells threads that the process is Cairn's own, and not a library user's. */
export const MAY_TUNE_V8 = "cairn.mayTuneV8";

/** The name of the performance measure of how long a hook waited for servers that did not answer it. */
export const RELAY_MEASURE = "cairn.relay";

/** How long the prompt hook may take, unless `hookTimeout` is set. */
export const PROMPT_HOOK_SECONDS = 3;

/** The share of a hook's time for which it waits for a host, which may have to load the model, and goes on doing so. */
export const GUEST_SHARE = 0.6;
