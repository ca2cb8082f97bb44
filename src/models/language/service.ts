import type { CairnError } from "../../base/errors.ts";
import type { Settings } from "../../settings/settings.ts";
import { lasting } from "../errors.ts";
import { listingOf, type Price } from "../prices.ts";

export interface Service {
  provider: "openai" | "anthropic";
  model: string;
  /** Absent for the provider's own server. */
  baseUrl?: string;
  key?: string;
  /** The owner's, if they gave one. */
  price?: Price;
  /** What the owner sets, for messages to name. */
  variables: { key: string; baseUrl: string };
}

export function variablesOf(provider: string): Service["variables"] {
  const prefix = provider.toUpperCase();
  return { key: `${prefix}_API_KEY`, baseUrl: `${prefix}_BASE_URL` };
}

export function serviceOf(
  provider: Service["provider"],
  model: string,
  settings: Settings,
  env: NodeJS.ProcessEnv,
): Service {
  const variables = variablesOf(provider);
  return {
    provider,
    model,
    baseUrl: env[variables.baseUrl]?.trim().replace(/\/+$/, "") || undefined,
    key: env[variables.key]?.trim() || undefined,
    price: settings.llmPrice,
    variables,
  };
}

export async function obstacleTo(service: Service, settings: Settings): Promise<CairnError | undefined> {
  const { model, baseUrl, key, variables } = service;
  if (!key && !baseUrl) {
    return lasting(
      "model_key_missing",
      `${variables.key} is not set.`,
      `Set it to a key that may use ${model}, or set ${variables.baseUrl} for a compatible server.`,
    );
  }
  if (key && /[^ -~]/.test(key)) {
    return lasting(
      "model_key_refused",
      `${variables.key} holds a character that no key has, such as a curly quote or a line break.`,
      "Copy the key again.",
    );
  }
  if (baseUrl && !(/^https?:\/\/[^/@]+(\/|$)/i.test(baseUrl) && URL.canParse(baseUrl))) {
    return lasting(
      "bad_setting",
      `${variables.baseUrl} is not an http:// or https:// address, or has a password in it.`,
      `Write it like http://localhost:11434/v1, and put any key in ${variables.key}.`,
    );
  }
  if (
    settings.spendingCap !== undefined &&
    (await listingOf(service)).costOf({ inputTokens: 1, outputTokens: 1 }) === null
  ) {
    return lasting(
      "model_unpriced",
      `A spending cap is set, but the price of ${model} is not known, so the cap could not be kept.`,
      "Set CAIRN_LLM_PRICE to US dollars for a million input and output tokens, such as 0.15/0.60, or 0/0 if it is free.",
    );
  }
  return undefined;
}
