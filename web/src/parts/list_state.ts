/** A list's sort, conditions and page. They live in the URL, so a link or a reload keeps them. */

import { createContext } from "preact";
import { linkTo, linkWith, place, replacePlace, type Query } from "../base/place";

/** Every parameter that holds a list's page starts with this. */
export const CURSOR = "after";

/** Sets a parameter of this view, and takes its lists back to their first pages. */
export function choose(name: string, value: string | boolean): void {
  const { segments, query } = place.value;
  const kept = Object.entries(query).filter(([key]) => !key.startsWith(CURSOR));
  replacePlace(linkTo(segments, { ...Object.fromEntries(kept), [name]: value }));
}

export interface ListState {
  /** The command. */
  of: string;
  /** As the server takes them: "-due", and ["due>100"]. */
  sort: string;
  conditions: string[];
  /** The cursor of each page after the first, up to the one that is shown. */
  cursors: string[];
  setSort: (sort: string) => void;
  setConditions: (conditions: string[]) => void;
  linkToPage: (cursors: string[]) => string;
}

/** `name` tells apart the lists of one view. `usualSort` applies until another is chosen. */
export function listState(of: string, name?: string, usualSort = ""): ListState {
  const own = (parameter: string) => (name ? `${parameter}-${name}` : parameter);
  const items = (parameter: string, separator: string) =>
    place.value.query[own(parameter)]?.split(separator).filter(Boolean) ?? [];
  return {
    of,
    sort: place.value.query[own("sort")] ?? usualSort,
    conditions: items("where", "\n"),
    cursors: items(CURSOR, "."),
    setSort: (sort) => choose(own("sort"), sort),
    setConditions: (conditions) => choose(own("where"), [...new Set(conditions)].join("\n")),
    linkToPage: (cursors) => linkWith({ [own(CURSOR)]: cursors.join(".") }),
  };
}

/** A list whose page has loaded. */
export interface ShownList extends ListState {
  /** The request for all its rows. */
  query: Query;
  fileName: string;
  count?: number;
  asOf?: string;
}

/** The list that a table is part of, if any. */
export const EnclosingList = createContext<ShownList | null>(null);
