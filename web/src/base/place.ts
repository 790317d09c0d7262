/** The current view. It is kept after the # of the URL, so a proxy may serve any path prefix. */

import { Shared } from "./shared";

export type Query = Record<string, string | string[] | number | boolean | null | undefined>;

export interface Place {
  segments: string[];
  query: Record<string, string>;
}

function decoded(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment; // typed with a bare %
  }
}

function readPlace(): Place {
  const [path = "", ...query] = location.hash.slice(1).split("?");
  return {
    segments: path.split("/").filter(Boolean).map(decoded),
    query: Object.fromEntries(new URLSearchParams(query.join("?"))),
  };
}

export const place = new Shared(readPlace());
addEventListener("hashchange", () => place.set(readPlace()));

/** Escapes each segment, and leaves out the parameters that are empty or false. An array repeats its
 * parameter. */
export function pathOf(segments: (string | number)[], query: Query = {}): string {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query))
    for (const item of [value].flat())
      if (item || item === 0) parameters.append(name, String(item));
  const path = segments.map(encodeURIComponent).join("/");
  return parameters.size ? `${path}?${parameters}` : path;
}

export function linkTo(segments: (string | number)[], query: Query = {}): string {
  return `#/${pathOf(segments, query)}`;
}

/** This view, with some parameters changed. */
export function linkWith(changes: Query): string {
  return linkTo(place.value.segments, { ...place.value.query, ...changes });
}

/** Leaves no step in the history. */
export function replacePlace(link: string): void {
  history.replaceState(null, "", link);
  place.set(readPlace());
}
