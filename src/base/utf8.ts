/** Throws on bytes that are not UTF-8, since marks in their place would be stored. A byte order mark is dropped. */
export const utf8Decoder = (): InstanceType<typeof TextDecoder> => new TextDecoder("utf-8", { fatal: true });

/** For whole texts. One that comes in chunks needs a decoder of its own. */
export const utf8 = utf8Decoder();
