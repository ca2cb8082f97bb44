// Providers give these under any of 400, 401, 402, 403 and 429, so the body decides.
const SPENDING_LIMIT =
  /(spend|usage)_limit_(exceeded|reached)|billing_hard_limit|reached your specified [\w ]*usage limits|exceeded its monthly spending cap/i;
const NO_CREDIT =
  /insufficient_quota|credit_balance_exhausted|credit balance is too low|billing_error|credits are depleted/;
const BAD_KEY = /API_KEY_INVALID|invalid_api_key|pass a valid API key|API key expired|Incorrect API key/;

/** What a refusal says is wrong with the account, if anything is. */
export function accountFault(status: number, body: string): "limit" | "credit" | "key" | undefined {
  if (SPENDING_LIMIT.test(body)) return "limit";
  if (status === 402 || NO_CREDIT.test(body)) return "credit";
  if (status === 401 || status === 403 || (status === 400 && BAD_KEY.test(body))) return "key";
  return undefined;
}

export const RAISE_LIMIT = "Raise the limit in the provider's console, or wait until it resets.";
