/** What an edit is based on. The server refuses an edit if another editor has changed the same
 * thing since the audit position at which the view's data was read. */

import { createContext } from "preact";
import { useContext, useLayoutEffect } from "preact/hooks";

/** Tells this tab from the same person's others. */
const EDITOR = crypto.getRandomValues(new Uint32Array(1)).join();

const positions = new WeakMap<object, number>();
const shown = new Set<object>();

/** False for the menu and the like, whose data no edit is based on. */
export const IsInView = createContext(false);

export function notePosition(reply: object, response: Response): void {
  const position = response.headers.get("Gpumeter-Position");
  if (position) positions.set(reply, Number(position));
}

/** Counts the reply among the view's data for as long as the component shows it. */
export function useAsBasis(reply: object | undefined): void {
  const isInView = useContext(IsInView);
  useLayoutEffect(() => {
    if (!reply || !isInView) return;
    shown.add(reply);
    return () => void shown.delete(reply);
  }, [reply, isInView]);
}

/** The headers of an edit that starts from what the view shows now. */
export function basisHeaders(): Record<string, string> {
  const known = [...shown].flatMap((reply) => positions.get(reply) ?? []);
  return {
    "Gpumeter-Editor": EDITOR,
    ...(known.length > 0 && { "Gpumeter-Based-On": String(Math.min(...known)) }),
  };
}
