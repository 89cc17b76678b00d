import { useEffect, useState } from "preact/hooks";
import { type Failure, failureOf, query } from "./api";

/** Has neither rows nor a failure until the first answer. A later failure keeps the last rows. */
export interface Answer<Row> {
  rows?: Row[];
  failure?: Failure;
  reload: () => void;
}

interface QueryOptions {
  params?: (string | number)[];
  /** The milliseconds between an answer and the next question, if it is to be asked again. */
  every?: number;
}

export function useQuery<Row>(sql: string, { params = [], every }: QueryOptions = {}): Answer<Row> {
  const question = JSON.stringify([sql, params]);
  const [answer, setAnswer] = useState<{ question: string; rows?: Row[]; failure?: Failure }>();
  const [reloads, setReloads] = useState(0);
  useEffect(() => {
    const stop = new AbortController();
    let timer: number | undefined;
    const ask = async () => {
      try {
        setAnswer({ question, rows: await query<Row>(sql, params, stop.signal) });
      } catch (error) {
        if (stop.signal.aborted) return;
        setAnswer((last) => ({ question, rows: last?.question === question ? last.rows : undefined, failure: failureOf(error) }));
      }
      if (every && !stop.signal.aborted) timer = window.setTimeout(ask, every);
    };
    void ask();
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [question, every, reloads]);
  return { ...(answer?.question === question ? answer : {}), reload: () => setReloads((n) => n + 1) };
}

/** Returns what read gives, anew after each event of a kind. */
export function useEvent<Value>(target: EventTarget, kind: string, read: () => Value): Value {
  const [value, setValue] = useState(read);
  useEffect(() => {
    const update = () => setValue(read());
    update();
    target.addEventListener(kind, update);
    return () => target.removeEventListener(kind, update);
  }, []);
  return value;
}

const darkScheme = matchMedia("(prefers-color-scheme: dark)");

export function useIsDark(): boolean {
  return useEvent(darkScheme, "change", () => darkScheme.matches);
}

/** Follows the size of an element, which is zero while it is hidden. */
export function useSize(element: { current: HTMLElement | null }): { width: number; height: number } {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useEffect(() => {
    const observed = element.current!;
    const observer = new ResizeObserver(() => setSize({ width: observed.clientWidth, height: observed.clientHeight }));
    observer.observe(observed);
    return () => observer.disconnect();
  }, []);
  return size;
}
