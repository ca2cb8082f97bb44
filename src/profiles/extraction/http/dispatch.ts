import type { Log } from "../../../base/log.ts";
import { stageOfJob } from "../../../features/extraction/index.ts";
import type { Dispatcher } from "../../../jobs/dispatch.ts";
import { httpSettings } from "./settings.ts";

/** With a token, each stage goes to QStash, which posts its id back to `/process-job`. */
export function dispatcher(env: NodeJS.ProcessEnv, log: Log): Dispatcher | undefined {
  const { qstash, callback, signingKeys, open } = httpSettings(env);
  if (!qstash) return undefined;
  if (!callback) {
    log.warn({}, "QStash is not used, since it has nowhere to call. Set HTTP_SERVER_URL to this server's address.");
    return undefined;
  }
  if (signingKeys.length === 0 && !open)
    log.warn({}, "QStash's deliveries carry no token, and will be refused. Set QSTASH_CURRENT_SIGNING_KEY.");
  return {
    patienceMs: qstash.patienceMs,
    wants: (job) => stageOfJob(job) !== undefined,
    async send(job) {
      const { publish } = await import("../../../jobs/qstash.ts");
      await publish(qstash, callback, { jobId: stageOfJob(job) });
    },
  };
}
