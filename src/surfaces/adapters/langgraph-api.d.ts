import { BaseStore, type Operation, type OperationResults } from "@langchain/langgraph-checkpoint";
import type { Cairn, CairnError } from "../library/api.d.ts";

export interface StoreOptions {
  /**
   * Whose items a namespace holds: one user's id, or a function of the namespace or of a prefix that is searched.
   * Where it gives undefined, the items belong to no user, and are in the default project.
   */
  user: string | ((namespace: string[]) => string | undefined);
  /** The fields that a query is compared with, unless `put` names others. Default: the whole value. */
  index?: { fields?: string[] };
  /** How long the graph waits for each call to Cairn. Default: 15000, as a search may have to load the model. */
  timeoutMs?: number;
  /** Told when the graph goes on without the store. If it throws, so does the store. Default: a line on stderr. */
  onError?(error: CairnError): void;
  /** Told of a secret that was taken out, or a search by words alone. Default: a line on stderr. */
  onNotice?(notice: string): void;
}

/** A LangGraph store, with search by meaning, that keeps each user's items in that user's project. */
export declare class CairnStore extends BaseStore {
  constructor(cairn: Cairn, options: StoreOptions);
  batch<Op extends Operation[]>(operations: Op): Promise<OperationResults<Op>>;
}
