import OAuth2Server from "@node-oauth/oauth2-server";
import type { Database, Session } from "../../db/database.ts";
import { findGrant, type Grant, hashOf, lockTokens, revokeToken } from "../access/index.ts";
import { GRANT_TYPES } from "./clients.ts";
import { Refusal } from "./refusal.ts";
import { issue, LIFE_SECONDS, sweep } from "./secrets.ts";

type Form = Record<string, string>;

const unknownGrant = (): Refusal =>
  new Refusal("invalid_grant", "The code or refresh token is unknown, expired, revoked or another client's.");

/** Runs `work` alone with the grant that a client's secret belongs to. Undefined if there is none. */
async function withGrant<T>(
  db: Database,
  issuer: string,
  [client = "", secret = ""]: (string | undefined)[],
  work: (session: Session, grant: Grant) => Promise<T>,
): Promise<T | undefined> {
  // A wrong guess should not take the write lock.
  const found = await db.read((session) => findGrant(session, secret, issuer));
  if (found?.client_hash !== hashOf(client)) return undefined;
  return db.write(async (session) => {
    await lockTokens(session);
    const grant = await findGrant(session, secret, issuer);
    return grant && work(session, grant);
  });
}

/** The library's view of the store: one code or refresh token, which has been found and is locked. */
function modelOf(session: Session, grant: Grant, clientId: string): OAuth2Server.ServerOptions["model"] {
  const { hash, token_id, issuer, client_hash, kind } = grant;
  const client = { id: clientId, grants: GRANT_TYPES };
  const parties = { client, user: { id: token_id } };
  const spend = async (): Promise<boolean> => {
    await session.sql.updateTable("grant_secrets").set({ spent: 1 }).where("hash", "=", hash).execute();
    return true;
  };
  const model: Partial<OAuth2Server.AuthorizationCodeModel & OAuth2Server.RefreshTokenModel> = {
    getClient: async () => client,
    getAuthorizationCode: async (authorizationCode) =>
      kind === "code" && {
        ...parties,
        authorizationCode,
        expiresAt: new Date(grant.expires_at),
        redirectUri: grant.redirect_uri ?? "",
        codeChallenge: grant.challenge ?? "",
        codeChallengeMethod: "S256",
      },
    getRefreshToken: async (refreshToken) => kind === "refresh" && { ...parties, refreshToken },
    revokeAuthorizationCode: spend,
    revokeToken: spend,
    generateAccessToken: () => issue(session, "access", { token_id, issuer, client_hash }),
    generateRefreshToken: () => issue(session, "refresh", { token_id, issuer, client_hash }),
    saveToken: async (token) => ({ ...(token as OAuth2Server.Token), ...parties }),
  };
  return model as OAuth2Server.AuthorizationCodeModel;
}

/** A refusal is returned, not thrown, so that what it spent or revoked is committed. */
async function redeem(session: Session, grant: Grant, form: Form): Promise<object | Refusal> {
  if (grant.spent) {
    await revokeToken(session, grant.token_id);
    return new Refusal("invalid_grant", "That code or refresh token was used before, so the grant has ended.");
  }
  const server = new OAuth2Server({
    model: modelOf(session, grant, form.client_id ?? ""),
    accessTokenLifetime: LIFE_SECONDS.access,
    requireClientAuthentication: { authorization_code: false, refresh_token: false },
    requirePKCE: true,
  });
  // The person chose what is granted, so a scope says nothing.
  const { scope: _, ...body } = form;
  const headers = { "content-type": "application/x-www-form-urlencoded", "transfer-encoding": "chunked" };
  const response = new OAuth2Server.Response();
  try {
    await server.token(new OAuth2Server.Request({ method: "POST", query: {}, headers, body }), response);
    return response.body;
  } catch (error) {
    if (!(error instanceof OAuth2Server.OAuthError)) throw error;
    if (error instanceof OAuth2Server.ServerError) throw (error as { inner?: unknown }).inner ?? error;
    return new Refusal(error.name, `${error.message}.`);
  }
}

/** Trades a code or a refresh token for new tokens, in one transaction. */
export async function exchange(db: Database, issuer: string, form: Form): Promise<object> {
  const { grant_type = "", client_id } = form;
  if (!GRANT_TYPES.includes(grant_type))
    throw new Refusal(
      "unsupported_grant_type",
      "There is no such grant_type.",
      `Send a form with ${GRANT_TYPES.join(" or ")}.`,
    );
  if (!client_id) throw new Refusal("invalid_request", "The form has no client_id.");
  const secret = grant_type === "refresh_token" ? form.refresh_token : form.code;
  const answer = await withGrant(db, issuer, [client_id, secret], async (session, grant) => {
    const redeemed = await redeem(session, grant, form);
    await sweep(session);
    return redeemed;
  });
  if (!answer || answer instanceof Refusal) throw answer ?? unknownGrant();
  return answer;
}

/** Ends the whole grant. As RFC 7009 has it, a token that is not known is no error. */
export async function revoke(db: Database, issuer: string, { client_id, token }: Form): Promise<void> {
  if (!client_id || !token) throw new Refusal("invalid_request", "The form needs a token and a client_id.");
  await withGrant(db, issuer, [client_id, token], (session, grant) => revokeToken(session, grant.token_id));
}
