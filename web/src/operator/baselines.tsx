/** What is usual for each tenant, and the times in which more is expected. */

import type { JSX } from "preact";
import type { Decimal } from "../api/rows";
import { minute, money, number } from "../base/format";
import { Action } from "../parts/actions";
import { chosen, Filters, TextFilter } from "../parts/filters";
import { Heading, Panel } from "../parts/layout";
import { TenantName } from "../parts/links";
import { List, type Column } from "../parts/table";
import { say, term } from "../words/say";

type Figure = "mean" | "deviation" | "peak_hour" | "today";

interface Baseline extends Record<Figure, Decimal | null> {
  tenant: string;
  measure: string;
  days: number;
}

const figure = (name: Figure) => (row: Baseline) => {
  const value = row[name];
  return row.measure === "amount" ? money(value) : number(value);
};

const BASELINE_COLUMNS: Column<Baseline>[] = [
  ["Tenant", (row) => <TenantName tenant={row.tenant} />],
  ["Measure", (row) => term(row.measure)],
  ["Days", (row) => number(row.days), "number"],
  ["Daily mean", figure("mean"), "number"],
  ["Deviation", figure("deviation"), "number"],
  ["Busiest hour", figure("peak_hour"), "number"],
  ["Today", figure("today"), "number"],
];

export function BaselinesView(): JSX.Element {
  return (
    <>
      <Heading title={say("Baselines")} />
      <Panel hint={say("A baseline covers the last 30 days, and needs at least 7.")}>
        <Filters>
          <TextFilter name="tenant" label="Tenant ID" />
        </Filters>
        <List
          of="baselines list"
          filter={chosen("tenant")}
          columns={BASELINE_COLUMNS}
          empty="No tenant has recent usage."
        />
      </Panel>
    </>
  );
}

interface Burst {
  tenant: string;
  start: string;
  end: string;
  reason: string | null;
}

const BURST_COLUMNS: Column<Burst>[] = [
  ["Tenant", (row) => <TenantName tenant={row.tenant} />],
  ["Start", (row) => minute(row.start), "time"],
  ["End", (row) => minute(row.end), "time"],
  ["Reason", (row) => row.reason, "wide"],
  [
    "Actions",
    ({ tenant, start }) => <Action of="bursts remove" given={{ tenant, from: start }} />,
    "buttons",
  ],
];

export function BurstsView(): JSX.Element {
  return (
    <>
      <Heading title={say("Planned bursts")}>
        <Action of="bursts add" style="primary" onlyAdds />
      </Heading>
      <Panel hint={say("During a planned burst, high usage does not freeze the tenant.")}>
        <List of="bursts list" columns={BURST_COLUMNS} empty="No bursts are planned." />
      </Panel>
    </>
  );
}
