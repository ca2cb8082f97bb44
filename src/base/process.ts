/** The key of the environment data that tells threads that the process is Cairn's own, and not a library user's. */
export const MAY_TUNE_V8 = "cairn.mayTuneV8";
