/** Where two sources disagree about the same usage. */

import type { JSX } from "preact";
import type { Decimal, Mismatch } from "../api/rows";
import { minute, number, quantity, time } from "../base/format";
import type { Query } from "../base/place";
import { chosen, Filters, TextFilter } from "../parts/filters";
import { Badge, Heading, Panel } from "../parts/layout";
import { NodeName, TenantName } from "../parts/links";
import { Message } from "../parts/message";
import { List, type Column } from "../parts/table";
import { say } from "../words/say";

const MISMATCH_COLUMNS: Column<Mismatch>[] = [
  ["Start", (row) => minute(row.start), "time"],
  ["Node", (row) => <NodeName node={row.node} />],
  ["Tenant", (row) => <TenantName tenant={row.tenant} />],
  ["Session", (row) => row.session],
  [
    "Description",
    (row) => (
      <span>
        <Message text={row.message} />
      </span>
    ),
    "wide",
  ],
  ["Quantity", (row) => quantity(row.quantity, row.unit), "number"],
];

export function MismatchList(props: { query?: Query; filter?: Query }): JSX.Element {
  return (
    <List
      {...props}
      of="mismatches list"
      name="mismatches"
      columns={MISMATCH_COLUMNS}
      empty="What the agents saw agrees with what is billed."
    />
  );
}

export function MismatchesView(): JSX.Element {
  return (
    <>
      <Heading title={say("Mismatches")} />
      <Panel>
        <Filters>
          <TextFilter name="tenant" label="Tenant ID" />
          <TextFilter name="node" label="Node" />
          <TextFilter name="from" label="From" type="date" />
          <TextFilter name="to" label="Up to (not including)" type="date" />
        </Filters>
        <MismatchList filter={chosen("tenant", "node", "from", "to")} />
      </Panel>
    </>
  );
}

interface Conflict {
  source: string | null;
  id: string;
  left_out: string;
  count: number;
  last: string;
  sender: string;
}

const CONFLICT_COLUMNS: Column<Conflict>[] = [
  ["Last refused", (row) => time(row.last), "time"],
  ["Event ID", (row) => row.id],
  ["Source", (row) => row.source],
  ["Left out", (row) => row.left_out, "wide"],
  ["Sender", (row) => row.sender],
  ["Times", (row) => number(row.count), "number"],
];

export function ConflictsView(): JSX.Element {
  return (
    <>
      <Heading title={say("Conflicts")} />
      <Panel
        hint={say(
          "An event whose ID is already stored with other content is not billed. The first one stands.",
        )}
      >
        <List of="conflicts list" columns={CONFLICT_COLUMNS} empty="No events have conflicted." />
      </Panel>
    </>
  );
}

interface CounterDay {
  day: string;
  model: string;
  counted_input: Decimal;
  event_input: Decimal;
  counted_output: Decimal;
  event_output: Decimal;
  state: string;
}

const COUNTER_COLUMNS: Column<CounterDay>[] = [
  ["Day, in UTC", (row) => row.day.slice(0, "2026-03-04".length), "time"],
  ["Model", (row) => row.model],
  ["Input, by counters", (row) => number(row.counted_input), "number"],
  ["Input, by events", (row) => number(row.event_input), "number"],
  ["Output, by counters", (row) => number(row.counted_output), "number"],
  ["Output, by events", (row) => number(row.event_output), "number"],
  ["Result", (row) => <Badge code={row.state} />],
];

export function CountersView(): JSX.Element {
  return (
    <>
      <Heading title={say("Token counters")} />
      <Panel
        hint={say(
          "Events are billed. The counters of the model servers show whether any are missing.",
        )}
      >
        <List
          of="counters list"
          query={{ sort: "-day" }}
          columns={COUNTER_COLUMNS}
          empty="No agent reads a model server's counters."
        />
      </Panel>
    </>
  );
}
