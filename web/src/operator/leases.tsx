/** GPU time as the scheduler declares it, and as the agents see it. */

import type { JSX } from "preact";
import { SLOWLY_MS } from "../api/load";
import type { Decimal } from "../api/rows";
import { minute, number } from "../base/format";
import { Action } from "../parts/actions";
import { ChoiceFilter, chosen, Filters, TextFilter } from "../parts/filters";
import { labelFilter, LabelFilters, labelScope, LabelSet } from "../parts/label_filters";
import { Badge, Heading, Panel } from "../parts/layout";
import { NodeName, TenantName } from "../parts/links";
import { List, type Column } from "../parts/table";
import { say, term } from "../words/say";

function SessionActions(props: { session: string; priceClass?: string }): JSX.Element {
  const { session, priceClass } = props;
  return (
    <>
      <Action of="sessions assign" title={session} given={{ session }} />
      <Action
        of="sessions classify"
        title={session}
        given={{ session }}
        values={{ class: priceClass }}
      />
    </>
  );
}

interface Lease {
  labels: string | null;
  id: string;
  tenant: string;
  gpu_model: string;
  gpus: Decimal;
  start: string;
  end: string | null;
  state: "open" | "running" | "closed";
  node: string | null;
  class: string;
}

const LEASE_COLUMNS: Column<Lease>[] = [
  [
    "Lease",
    (row) => (
      <span>
        {row.id}
        <LabelSet labels={row.labels} />
      </span>
    ),
    undefined,
    "id",
  ],
  ["Declared for", (row) => <TenantName tenant={row.tenant} />],
  [
    "GPUs",
    (row) => (
      <span>
        {number(row.gpus)} × {row.gpu_model} <small>{term(row.class)}</small>
      </span>
    ),
  ],
  ["Start", (row) => minute(row.start), "time"],
  [
    "End",
    (row) =>
      row.end && row.state === "closed" ? minute(row.end) : <Badge code={`lease.${row.state}`} />,
    "time",
  ],
  [
    "Actions",
    (row) => (
      <div class="actions">
        {row.state === "open" && (
          <Action of="leases close" title={row.id} given={{ id: row.id }} fields={["end"]} />
        )}
        <SessionActions session={row.id} priceClass={row.class} />
      </div>
    ),
    "buttons",
  ],
];

export function LeasesView(): JSX.Element {
  return (
    <>
      <Heading title={say("Leases")}>
        <Action of="leases open" style="primary" />
      </Heading>
      <Panel
        hint={say(
          "These are the leases and the imported jobs, as they were declared. An open lease is billed until it is closed.",
        )}
      >
        <Filters>
          <TextFilter name="tenant" label="Tenant ID" />
          <TextFilter name="id" label="Lease" />
          <ChoiceFilter
            name="state"
            label="State"
            choices={["open", "running", "closed"]}
            termPrefix="lease."
          />
          <LabelFilters scope={labelScope()} />
        </Filters>
        <List
          of="leases list"
          filter={{ ...chosen("tenant", "id", "state"), ...labelFilter() }}
          pauseMs={SLOWLY_MS}
          columns={LEASE_COLUMNS}
          bulk={{
            nameOf: (row) => row.id,
            actions: [
              {
                of: "leases close",
                fields: ["end"],
                givenFor: ({ id }) => ({ id }),
                appliesTo: ({ state }) => state === "open",
              },
            ],
          }}
          empty="There are no leases."
        />
      </Panel>
    </>
  );
}

interface Allocation {
  id: string;
  tenant: string;
  start: string;
  end: string;
  standing: string;
  share: Decimal;
  session: string;
  lease: string | null;
  node: string;
  device: string;
  model: string;
}

const ALLOCATION_COLUMNS: Column<Allocation>[] = [
  [
    "Tenant",
    (row) => (
      <span>
        <TenantName tenant={row.tenant} /> <small>{row.session}</small>
      </span>
    ),
  ],
  [
    "Node",
    (row) => (
      <span>
        <NodeName node={row.node} /> <small>{row.device}</small>
      </span>
    ),
  ],
  ["GPUs", (row) => `${number(row.share)} × ${row.model}`],
  ["Start", (row) => minute(row.start), "time"],
  ["End", (row) => minute(row.end), "time"],
  ["Match status", (row) => <Badge code={`match.${row.standing}`} />],
  [
    "Actions",
    (row) => (
      <div class="actions">
        <SessionActions session={row.lease ?? row.session} />
      </div>
    ),
    "buttons",
  ],
];

export function AllocationsView(): JSX.Element {
  return (
    <>
      <Heading title={say("Allocations")} />
      <Panel
        hint={say(
          "These are the sessions that the agents saw on each GPU. One that a lease covers is billed by that lease.",
        )}
      >
        <Filters>
          <TextFilter name="tenant" label="Tenant ID" />
          <TextFilter name="node" label="Node" />
          <TextFilter name="from" label="From" type="date" />
          <TextFilter name="to" label="Up to (not including)" type="date" />
        </Filters>
        <List
          of="allocations list"
          filter={chosen("tenant", "node", "from", "to")}
          columns={ALLOCATION_COLUMNS}
          empty="No agent has seen a session yet."
        />
      </Panel>
    </>
  );
}
