/** Grouping and filtering by labels: the control, its part of a query, and its column. */

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { get, type Rows } from "../api/client";
import { route } from "../api/declarations";
import type { Query } from "../base/place";
import { say } from "../words/say";
import type { Column } from "./columns";
import { chosen, TextFilter } from "./filters";

interface Label {
  name: string;
  value: string;
}

/** The names of the labels that rows are grouped by, as the server writes them. */
export function chosenLabels(): string[] {
  const typed = chosen("by").by?.split(",") ?? [];
  const names = typed.map((name) => name.trim().toLowerCase().replaceAll(" ", "_"));
  return [...new Set(names.filter(Boolean))];
}

/** The parameter `label`. An item that is still being typed, and has no "=", is left out. */
export function labelFilter(): Query {
  const items = chosen("label").label?.split(",") ?? [];
  return { label: items.filter((item) => item.includes("=")).join() };
}

/** The parameters `by` and `label`. */
export const labelQuery = (): Query => ({ ...labelFilter(), by: chosenLabels().join() });

/** A grouped row has a member for each label, with a prefix if the query gave the name one. */
export function labelValues(row: object): (string | null)[] {
  const members = row as Record<string, string | null | undefined>;
  return chosenLabels().map((name) => members[name] ?? members[`label.${name}`] ?? null);
}

export const groupName = (row: object): string =>
  labelValues(row)
    .map((value) => value ?? say("No label"))
    .join(" · ");

export const labelColumns = (): Column<object>[] =>
  chosenLabels().length ? [["Label", groupName, "wide", false]] : [];

/** A row's set of labels, below its name. `except` names one that the page shows elsewhere. */
export function LabelSet(props: { labels: string | null; except?: string }): JSX.Element | null {
  const shown = (props.labels?.split(",") ?? [])
    .filter((item) => item.split("=")[0] !== props.except)
    .map((item) => item.replace(/%2C|%25/g, decodeURIComponent));
  return shown.length ? <small class="label-set">{shown.join(" · ")}</small> : null;
}

/** Finding the labels reads all the usage in the scope, so that waits until they are wanted. */
function useLabels(scope: Query): [labels: Label[], want: () => void] {
  const [isWanted, setWanted] = useState(false);
  const [labels, setLabels] = useState<Label[]>([]);
  const url = route("labels list", scope);
  useEffect(() => {
    if (!isWanted) return;
    const stop = new AbortController();
    get<Rows<Label>>(url, stop.signal).then(
      ({ data }) => setLabels(data),
      () => undefined, // The fields work without suggestions.
    );
    return () => stop.abort();
  }, [url, isWanted]);
  return [labels, () => setWanted(true)];
}

/** The scope for a view of all tenants, whose usage would take too long to read for suggestions. */
export function labelScope(): Query {
  const { tenant } = chosen("tenant");
  return { tenant, "of-tenants": !tenant };
}

/** `scope` has the parameters of `labels list`, and chooses the labels that are suggested. */
export function LabelFilters(props: { scope: Query; canGroup?: boolean }): JSX.Element {
  const [labels, want] = useLabels(props.scope);
  const pairOf = ({ name, value }: Label) =>
    `${name}=${value.replace(/[%,]/g, encodeURIComponent)}`;
  return (
    <>
      {props.canGroup && (
        <TextFilter
          name="by"
          label="Group by label"
          suggestions={[...new Set(labels.map(({ name }) => name))]}
          onFocus={want}
        />
      )}
      <TextFilter
        name="label"
        label="With label (name=value)"
        suggestions={labels.map(pairOf)}
        onFocus={want}
      />
    </>
  );
}
