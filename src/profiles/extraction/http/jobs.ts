import type { Principal } from "../../../features/access/index.ts";
import { projectOfStage, type Stage } from "../../../features/extraction/index.ts";
import type { Exchange } from "../../../http/context.ts";
import type { Host } from "../../../http/host.ts";
import { asJob, asPipeline, storedBy } from "../shapes.ts";
import { getPipelineStatus, processKnowledge } from "../tools.ts";
import { bodyOf, failure, success, successAndBare } from "./envelope.ts";
import { jobStatus, queueAgain } from "./ops.ts";
import { jobIn, type RequestWork } from "./work.ts";

const WAIT_MS = 25_000;

export type Route = (c: Exchange, work: RequestWork) => Promise<Response> | Response;

interface QueuedIds {
  jobId: string;
  parentJobId: string;
}

type Started = QueuedIds & { status: { stages: { EXTRACTION: { jobId: string } } } };

/** The original's ids are PostgreSQL's UUIDs, which it reads in either case. */
const plain = <Id>(id: Id): Id | string => (typeof id === "string" ? id.trim().toLowerCase() : id);

async function start(c: Exchange, work: RequestWork): Promise<Started> {
  const body = await bodyOf(c);
  const data = await work.call<Started>(processKnowledge, { ...body, source_type: body.source_type || "api" });
  return { ...data, jobId: data.status.stages.EXTRACTION.jobId };
}

export const processText: Route = async (c, work) => {
  const started = await start(c, work);
  const { jobId, parentJobId } = started;
  const run = await work.waitFor(jobId, WAIT_MS);
  if (jobIn(run, jobId).status === "FAILED")
    return failure(c, 500, String(asJob(run, jobId, "").errorMessage), { jobId, parentJobId });
  return successAndBare(c, { ...started, status: asPipeline(run), ...storedBy(run) });
};

async function queueText(c: Exchange, work: RequestWork): Promise<object> {
  const { jobId, parentJobId } = await start(c, work);
  await work.resume(jobId);
  return { jobId, parentJobId, status: "QUEUED" };
}

export const queueExtraction: Route = async (c, work) => success(c, await queueText(c, work));

export function queueStage(stage: Stage): Route {
  const op = queueAgain(stage);
  return async (c, work) => {
    const queued = await work.call<QueuedIds>(op, await bodyOf(c));
    await work.resume(queued.jobId);
    return success(c, queued);
  };
}

export const pipelineStatus: Route = async (c, work) => {
  const body = await bodyOf(c);
  if (typeof body.parentJobId === "string" && body.parentJobId.trim()) await work.resume(body.parentJobId);
  return success(c, await work.call(getPipelineStatus, body));
};

export const showJob: Route = async (c, work) => {
  const jobId = plain(c.req.param("jobId") ?? c.req.query("jobId"));
  if (jobId) await work.resume(jobId);
  return successAndBare(c, await work.call<object>(jobStatus, { jobId }));
};

/** Only a failure is answered with an error, since QStash delivers again after anything but 2xx. */
export async function runJob(c: Exchange, work: RequestWork, given: unknown): Promise<Response> {
  const { run, attempt } = await work.runNow(plain(given));
  const jobId = String(plain(given));
  const { status, result, errorMessage } = asJob(run, jobId, "");
  if (attempt === "done") return successAndBare(c, { jobId, status: "completed", result });
  if (attempt === "failed") {
    const reason = errorMessage ?? "The attempt failed, and the job will be tried again.";
    return failure(c, 500, String(reason), { jobId, status });
  }
  const message =
    attempt === "interrupted"
      ? "Time ran out. The job will carry on from where it stopped."
      : `The job is ${status}, and was not run now.`;
  return successAndBare(c, { jobId, status, message });
}

/** A body with `text` is queued, as the replaced server's README says. `refusal` is for an unsigned `jobId`. */
export function processJob(refusal: (() => Error) | undefined): Route {
  return async (c, work) => {
    const body = await bodyOf(c);
    if (body.text !== undefined) return successAndBare(c, await queueText(c, work));
    if (refusal) throw refusal();
    return runJob(c, work, body.jobId);
  };
}

/** A signature is a right to run one stage, in whichever project has it. */
export async function deliverer({ runtime }: Host, jobId: unknown): Promise<Principal> {
  const project = typeof jobId === "string" ? await projectOfStage(runtime.db, jobId) : undefined;
  return { id: "qstash", role: "agent", credential: "store", projects: [project ?? runtime.defaultProject] };
}
