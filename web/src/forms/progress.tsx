/** How far the server has come with a long request. */

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { get } from "../api/client";
import { say, term } from "../words/say";

const PAUSE_MS = 400;

interface Progress {
  phase: string | null;
  percent: number | null;
}

/** Names a request, in the request itself and in the questions about it. */
export const newProgressHeader = (): Record<string, string> => ({
  "Gpumeter-Progress": crypto.getRandomValues(new Uint32Array(2)).join("-"),
});

export function ProgressBar({ header }: { header: Record<string, string> }): JSX.Element {
  const [progress, setProgress] = useState<Progress>({ phase: null, percent: null });
  useEffect(() => {
    const stop = new AbortController();
    const timer = setTimeout(() => {
      // Behind a load balancer, another server may answer. It knows nothing of the request.
      get<Progress>("api/v1/progress", stop.signal, header).then(
        (found) => setProgress(found.phase ? found : { ...progress }),
        () => undefined,
      );
    }, PAUSE_MS);
    return () => {
      clearTimeout(timer);
      stop.abort();
    };
  }, [header, progress]);
  const { phase, percent } = progress;
  return (
    <label>
      {phase ? `${term(`progress.${phase}`)} ${percent}%` : say("Working…")}
      {percent === null ? <progress /> : <progress max={100} value={percent} />}
    </label>
  );
}
