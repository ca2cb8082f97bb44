import { createHash } from "node:crypto";
import { mkdir, open } from "node:fs/promises";
import { dirname } from "node:path";
import { CairnError, messageOf } from "../../base/errors.ts";
import { modelError } from "../errors.ts";
import { REVISIONS } from "../known.ts";

export interface Hub {
  endpoint: string;
  token?: string;
  offline: boolean;
}

const SILENCE_MS = 30_000;
const MOST_REDIRECTS = 5;
const OTHER_WAYS = "or put the model in a folder and name it as local:./FOLDER";

/** One model's files on a hub, all from the same commit. */
export class Repository {
  readonly #hub: Hub;
  readonly #id: string;
  #revision: string | undefined;

  constructor(hub: Hub, id: string) {
    if (hub.offline) {
      throw modelError(
        "model_offline",
        `${id} has not been downloaded, and HF_HUB_OFFLINE is set.`,
        `Unset it once, ${OTHER_WAYS}.`,
      );
    }
    this.#hub = hub;
    this.#id = id;
    this.#revision = REVISIONS[id];
  }

  /** False if the model has no such file. */
  async download(file: string, path: string): Promise<boolean> {
    const stalled = new AbortController();
    const timer = setTimeout(() => stalled.abort(new Error(`no data for ${SILENCE_MS / 1000} seconds`)), SILENCE_MS);
    try {
      const { response, sha256 } = await this.#request(file, stalled.signal);
      if (!response.ok || !response.body) {
        await response.body?.cancel();
        if (response.status === 404) return false;
        throw this.#refusal(response.status);
      }
      await mkdir(dirname(path), { recursive: true });
      const hash = createHash("sha256");
      const output = await open(path, "w");
      try {
        for await (const chunk of response.body) {
          timer.refresh();
          hash.update(chunk);
          await output.writeFile(chunk);
        }
      } finally {
        await output.close();
      }
      if (sha256 && sha256 !== hash.digest("hex")) throw new Error(`${file} arrived damaged`);
      return true;
    } catch (error) {
      if (error instanceof CairnError) throw error;
      const reason =
        error instanceof Error && error.cause ? messageOf(error.cause) || messageOf(error) : messageOf(error);
      throw modelError(
        "model_download_failed",
        `Cannot download ${this.#id}: ${reason}.`,
        `Check the network and the disk, ${OTHER_WAYS}.`,
      );
    } finally {
      clearTimeout(timer);
    }
  }

  /** Follows redirects itself: only the hub's own reply has the checksum, and only the hub may see the token. */
  async #request(file: string, signal: AbortSignal): Promise<{ response: Response; sha256?: string }> {
    const { endpoint, token } = this.#hub;
    let url = new URL(`${endpoint.replace(/\/+$/, "")}/${this.#id}/resolve/${this.#revision ?? "main"}/${file}`);
    const { origin } = url;
    let sha256: string | undefined;
    for (let hop = 0; hop <= MOST_REDIRECTS; hop++) {
      const atHub = url.origin === origin;
      const headers: Record<string, string> = atHub && token ? { authorization: `Bearer ${token}` } : {};
      const response = await fetch(url, { headers, redirect: "manual", signal });
      if (atHub) {
        // A plain `etag` is whatever a mirror or a cache chooses, even if it looks like a hash.
        const tag = response.headers.get("x-linked-etag") ?? "";
        sha256 ??= /^"?([0-9a-f]{64})"?$/.exec(tag)?.[1];
        this.#revision ??= response.headers.get("x-repo-commit") ?? undefined;
      }
      const location = response.headers.get("location");
      if (!location || response.status < 300 || response.status > 399) return { response, sha256 };
      await response.body?.cancel();
      url = new URL(location, url);
    }
    throw new Error("too many redirects");
  }

  #refusal(status: number): CairnError {
    const fix =
      status === 401 || status === 403 ? "Check the name, set HF_TOKEN if the model is private" : "Try again later";
    return modelError(
      "model_download_failed",
      `Cannot download ${this.#id}: the hub answered ${status}.`,
      `${fix}, ${OTHER_WAYS}.`,
    );
  }
}
