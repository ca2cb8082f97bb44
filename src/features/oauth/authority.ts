import { z } from "zod";
import type { Runtime } from "../../ops/invoke.ts";
import { hashOf, type Principal } from "../access/index.ts";
import { type Client, clientFinder, GRANT_TYPES, redirectsTo, register } from "./clients.ts";
import { addGrant, decision, type Offer, offerOf, requirePerson } from "./consent.ts";
import { exchange, revoke } from "./exchange.ts";
import { parametersOf } from "./parameters.ts";
import { parsed, Refusal } from "./refusal.ts";
import { issue, sweep } from "./secrets.ts";

export { RESOURCE_PATHS } from "./parameters.ts";
export { refusalOf } from "./refusal.ts";

const authorization = z.object({
  response_type: z.literal("code"),
  client_id: z.string(),
  redirect_uri: z.string(),
  code_challenge: z.string().regex(/^[\w-]{43}$/, "must be a SHA-256 digest in base64url"),
  code_challenge_method: z.literal("S256"),
  state: z.string().optional(),
});
type Authorization = z.output<typeof authorization> & { client: Client };

/** The authorisation server. Every client is public, and proves itself by PKCE. */
export class Authority {
  readonly #runtime: Runtime;
  readonly #issuer: string;
  readonly #findClient = clientFinder();
  readonly register = register;

  constructor(runtime: Runtime, issuer: string) {
    this.#runtime = runtime;
    this.#issuer = issuer;
  }

  /** RFC 8414. */
  metadata(): object {
    const issuer = this.#issuer;
    return {
      issuer,
      authorization_endpoint: `${issuer}/oauth/authorize`,
      token_endpoint: `${issuer}/oauth/token`,
      registration_endpoint: `${issuer}/oauth/register`,
      revocation_endpoint: `${issuer}/oauth/revoke`,
      response_types_supported: ["code"],
      response_modes_supported: ["query"],
      grant_types_supported: GRANT_TYPES,
      code_challenge_methods_supported: ["S256"],
      token_endpoint_auth_methods_supported: ["none"],
      revocation_endpoint_auth_methods_supported: ["none"],
      client_id_metadata_document_supported: true,
      authorization_response_iss_parameter_supported: true,
    };
  }

  /** RFC 9728. */
  resourceMetadata(path: string): object {
    return {
      resource: this.#issuer + path,
      resource_name: "Cairn",
      authorization_servers: [this.#issuer],
      bearer_methods_supported: ["header"],
    };
  }

  /** A faulty request is never redirected: anyone can register an address, so that would send people anywhere. */
  async check(query: URLSearchParams): Promise<Authorization> {
    const request = parsed(authorization, parametersOf(query, this.#issuer), "invalid_request");
    const client = await this.#findClient(request.client_id);
    if (redirectsTo(client, request.redirect_uri)) return { ...request, client };
    throw new Refusal("invalid_request", "The redirect_uri is not one of this client's.");
  }

  /** What to ask the person. */
  async offer(query: URLSearchParams, person: Principal): Promise<Offer & { client: object; redirectUri: string }> {
    requirePerson(person);
    const { client, redirect_uri } = await this.check(query);
    const offer = await this.#runtime.db.read((session) => offerOf(session, person, this.#runtime.defaultProject));
    return { client: { name: client.name, site: client.site }, redirectUri: redirect_uri, ...offer };
  }

  /** Gives the address that takes the person's answer to the client. */
  async decide(query: URLSearchParams, person: Principal, given: unknown): Promise<string> {
    requirePerson(person);
    const choice = parsed(decision, given, "invalid_request");
    const { client, client_id, redirect_uri, code_challenge, state } = await this.check(query);
    const issuer = this.#issuer;
    const redirect = new URL(redirect_uri);
    if (choice.approve) {
      const code = await this.#runtime.db.write(async (session) => {
        const token_id = await addGrant(session, person, client.name, choice, this.#runtime.defaultProject);
        const binding = { token_id, issuer, client_hash: hashOf(client_id), challenge: code_challenge, redirect_uri };
        const issued = await issue(session, "code", binding);
        await sweep(session);
        return issued;
      });
      redirect.searchParams.set("code", code);
    } else redirect.searchParams.set("error", "access_denied");
    if (state !== undefined) redirect.searchParams.set("state", state);
    redirect.searchParams.set("iss", issuer);
    return redirect.href;
  }

  async exchange(form: URLSearchParams): Promise<object> {
    return exchange(this.#runtime.db, this.#issuer, parametersOf(form, this.#issuer));
  }

  async revoke(form: URLSearchParams): Promise<void> {
    return revoke(this.#runtime.db, this.#issuer, parametersOf(form, this.#issuer));
  }
}
