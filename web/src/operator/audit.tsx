import type { JSX } from "preact";
import type { AuditEntry } from "../api/rows";
import { time } from "../base/format";
import { language } from "../base/viewer";
import { chosen, Filters, TextFilter } from "../parts/filters";
import { Heading, Panel } from "../parts/layout";
import { List, type Column } from "../parts/table";
import { say } from "../words/say";

const COLUMNS: Column<AuditEntry>[] = [
  ["Time", (row) => time(row.time), "time"],
  ["Actor", (row) => row.actor, "time"],
  ["What happened", (row) => row.message, "wide"],
  ["Reason", (row) => row.reason],
  [
    "Entry",
    (row) => (
      <small title={row.hash}>
        #{row.position} {row.hash.slice(0, 8)}
      </small>
    ),
    "number",
    "position",
  ],
];

export function AuditView(): JSX.Element {
  const filter = chosen("tenant", "actor", "from", "to");
  return (
    <>
      <Heading title={say("Audit log")} />
      <Panel
        hint={say(
          "Each entry's hash covers the previous entry. Dates in the filter are in the store's time zone.",
        )}
      >
        <Filters>
          <TextFilter name="tenant" label="Tenant ID" />
          <TextFilter name="actor" label="Actor" />
          <TextFilter name="from" label="From" type="date" />
          <TextFilter name="to" label="Up to (not including)" type="date" />
        </Filters>
        <List
          of="audit list"
          query={{ "newest-first": true, language: language.value }}
          filter={filter}
          columns={COLUMNS}
          empty="There are no records."
        />
      </Panel>
    </>
  );
}
