// scripts/build-places.mjs writes the module. Each list is one string, with "|" between names, which costs a start least.

/** First-level regions, by their local and English names, except where that is the name of a city. */
export const REGION_NAMES: string;
/** Cities of 100,000 people or more. */
export const CITY_NAMES: string;
