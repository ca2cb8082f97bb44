import type { Runtime } from "./invoke.ts";

/** Something that one feature offers and others use, with one instance for each open Cairn. */
export interface Service<Value = unknown> {
  name: string;
  /** Only a type. */
  value?: Value;
}

export const defineService = <Value>(name: string): Service<Value> => ({ name });

export interface Offer<Value = unknown> {
  service: Service<Value>;
  /** Called when it is first used. */
  start(runtime: Runtime): Value;
  stop?(value: Value): Promise<void> | undefined;
}

export const offer = <Value>(
  service: Service<Value>,
  start: Offer<NoInfer<Value>>["start"],
  stop?: Offer<Value>["stop"],
): Offer<Value> => ({ service, start, stop });

export interface ServiceUser {
  offers?: readonly Offer[];
  /** The services that it uses. No feature may come round to itself by these or by its imports. */
  needs?: readonly Service[];
}

export class Services {
  readonly #offers: Map<Service, Offer>;
  readonly #started = new Map<Service, unknown>();
  readonly #runtime: () => Runtime;

  constructor(features: readonly ServiceUser[], runtime: () => Runtime) {
    this.#offers = new Map(features.flatMap(({ offers = [] }) => offers.map((one) => [one.service, one])));
    this.#runtime = runtime;
    for (const service of features.flatMap(({ needs = [] }) => needs)) this.#offerOf(service);
  }

  use<Value>(service: Service<Value>): Value {
    if (!this.#started.has(service)) this.#started.set(service, this.#offerOf(service).start(this.#runtime()));
    return this.#started.get(service) as Value;
  }

  /** Each before those that it used as it started. */
  async stop(): Promise<void> {
    for (const [service, value] of [...this.#started].reverse()) await this.#offerOf(service).stop?.(value);
  }

  #offerOf(service: Service): Offer {
    const found = this.#offers.get(service);
    if (!found) throw new Error(`No feature offers the service ${service.name}.`);
    return found;
  }
}
