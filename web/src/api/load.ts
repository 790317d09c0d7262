import { useEffect, useState } from "preact/hooks";
import { useShared } from "../base/shared";
import { language } from "../base/viewer";
import { useAsBasis } from "./basis";
import { changes, get, problemOf, type Problem, type Rows } from "./client";

export const LIVE_MS = 3000;
export const STEADILY_MS = 10_000;
export const SLOWLY_MS = 30_000;
/** In place of a pause, for what is slow to load or never changes. */
export const ONCE = 0;

export interface Load<Reply> {
  reply?: Reply; // stays while it is loaded again, even if that fails
  problem?: Problem;
  retry: () => void;
}

/** Loads again after any change, and after each pause for as long as the tab is in view. */
export function useLoad<Row, Extras = unknown>(
  url: string,
  pauseMs?: number,
): Load<Rows<Row> & Extras> {
  type Reply = Rows<Row> & Extras;
  const [state, setState] = useState<{ url: string; reply?: Reply; problem?: Problem }>({ url });
  const [retries, setRetries] = useState(0);
  const changeCount = useShared(changes) * Number(pauseMs !== ONCE);
  const shownLanguage = useShared(language);

  useEffect(() => {
    const stop = new AbortController();
    let timer: number | undefined;
    const later = (waitMs: number) => {
      timer = setTimeout(() => (document.hidden ? later(LIVE_MS) : void load()), waitMs);
    };
    const load = async () => {
      const startMs = performance.now();
      try {
        const reply = await get<Reply>(url, stop.signal);
        if (!stop.signal.aborted) setState({ url, reply });
      } catch (thrown) {
        if (!stop.signal.aborted)
          setState((old) => ({ ...(old.url === url && old), url, problem: problemOf(thrown) }));
      }
      // A slow request is repeated less often.
      if (pauseMs && !stop.signal.aborted)
        later(Math.max(pauseMs, 4 * (performance.now() - startMs)));
    };
    void load();
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [url, pauseMs, retries, changeCount, shownLanguage]);

  useAsBasis(state.url === url ? state.reply : undefined);
  return { ...(state.url === url && state), retry: () => setRetries(retries + 1) };
}
