/** Only a server with a public URL needs it, and its libraries. Its tables are `access`'s, which checks every token. */
export const loadAuthority = (): Promise<typeof import("./authority.ts")> => import("./authority.ts");
