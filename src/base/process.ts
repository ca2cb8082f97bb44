/** The key of the environment data that tells threads that the process is Cairn's own, and not a library user's. */
export const MAY_TUNE_V8 = "cairn.mayTuneV8";

/** The name of the performance measure of how long a hook waited for servers that did not answer it. */
export const RELAY_MEASURE = "cairn.relay";
