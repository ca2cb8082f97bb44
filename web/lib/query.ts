import { useEffect, useRef, useState } from "preact/hooks";
import { asFailure, call, type Failure, type Input, type Operation, type Result } from "./api.ts";
import { missed, ownWrites, revision } from "./live.ts";

export interface Query<T> {
  data?: T;
  failure?: Failure;
  /** What is shown answers an earlier input. */
  loading: boolean;
  /** Memory has changed since, and the update is being held back. */
  behind: boolean;
  /** Another object after each load, even one that brought nothing new. */
  answer?: object;
  refresh(): void;
}

interface Options {
  /** Holds back other writers' updates, so that nothing moves under a selection or an edit. */
  hold?: boolean;
}

/** Loads whenever `key` or memory changes. While a load is under way, further changes wait for it and count as one. */
export function useLoad<T>(key: string, load: () => Promise<T>, { hold = false }: Options = {}): Query<T> {
  const [state, setState] = useState<{ key?: string; revision?: number; data?: T; failure?: Failure }>({});
  const [asked, setAsked] = useState(0);
  const running = useRef<{ wanted: string }>();
  const started = useRef("");
  const holding = useRef(hold);
  holding.current = hold;
  const wanted = `${key} ${asked} ${ownWrites.value}`;
  const now = revision.value;

  useEffect(() => {
    const unasked = started.current === wanted;
    if (unasked && (hold || running.current || state.revision === now)) return;
    const run = { wanted };
    running.current = run;
    started.current = wanted;
    const settle = (outcome: { data?: T; failure?: Failure }): void => {
      if (running.current !== run) return;
      running.current = undefined;
      if (unasked && holding.current) return;
      setState((old) => {
        const kept = old.key === key && outcome.failure?.mayPass;
        return { key, revision: now, ...(kept && old.data ? { data: old.data } : outcome) };
      });
      if (outcome.failure?.mayPass) missed();
    };
    load().then(
      (data) => settle({ data }),
      (error) => settle({ failure: asFailure(error) }),
    );
  }, [wanted, now, hold, state]);

  return {
    data: state.data,
    failure: state.failure,
    answer: state.key === undefined ? undefined : state,
    loading: state.key !== key,
    behind: hold && state.revision !== undefined && state.revision !== now && !running.current,
    refresh: () => setAsked((count) => count + 1),
  };
}

export function useQuery<Name extends Operation>(
  name: Name,
  input: Input<Name>,
  options?: Options,
): Query<Result<Name>> {
  return useLoad(JSON.stringify([name, input]), () => call(name, input), options);
}

export interface Pages<T> extends Query<[T, ...T[]]> {
  /** Absent at the end of the list. */
  more?: () => void;
}

/** The pages of a read that returns a cursor. An update reads every open page again, so that none overlap. */
export function usePages<Name extends Operation>(
  name: Name,
  input: Input<Name>,
  options?: Options & { needsMore?(pages: Result<Name>[]): boolean },
): Pages<Result<Name>> {
  const key = JSON.stringify([name, input]);
  const [open, setOpen] = useState({ key, count: 1 });
  const count = open.key === key ? open.count : 1;
  const cursorOf = (pages: object[]): string | undefined => (pages.at(-1) as { cursor?: string }).cursor;
  async function load(): Promise<[Result<Name>, ...Result<Name>[]]> {
    const pages: [Result<Name>, ...Result<Name>[]] = [await call(name, input)];
    while (cursorOf(pages) && (pages.length < count || options?.needsMore?.(pages)))
      pages.push(await call(name, { ...input, cursor: cursorOf(pages) }));
    return pages;
  }
  const query = useLoad(`${key} ${count}`, load, options);
  const { data } = query;
  const more = (): void => setOpen({ key, count: Math.max(count, data?.length ?? 0) + 1 });
  return { ...query, more: data && cursorOf(data) ? more : undefined };
}

/** Loads again some time after each answer, while the page is in view. */
export function useRepeat({ answer, refresh }: Query<unknown>, ms: number): void {
  useEffect(() => {
    if (!answer) return;
    const timer = setInterval(() => {
      if (document.hidden) return;
      clearInterval(timer);
      refresh();
    }, ms);
    return () => clearInterval(timer);
  }, [answer, ms]);
}

export function useDebounced<T>(value: T, ms = 180): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), ms);
    return () => clearTimeout(timer);
  }, [value, ms]);
  return settled;
}
