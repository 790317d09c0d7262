import type { JSX } from "preact";
import type { Comparison, Reconciliation } from "../api/rows";
import { minute, number } from "../base/format";
import { linkTo } from "../base/place";
import { Action } from "../parts/actions";
import { chosen, Filters, SwitchFilter, TextFilter } from "../parts/filters";
import { Badge, Heading, Panel } from "../parts/layout";
import { TenantName } from "../parts/links";
import { List, type Column } from "../parts/table";
import { say, term } from "../words/say";

export function resultOf({ flaws, alerts, repaired }: Reconciliation): string {
  return flaws ? "flawed" : alerts ? "drifted" : repaired ? "repaired" : "agrees";
}

const RUN_COLUMNS: Column<Reconciliation>[] = [
  [
    "Report",
    (row) => (
      <a href={linkTo(["reconciliations", row.id])}>
        #{row.id} {minute(row.time)}
      </a>
    ),
    "time",
  ],
  ["Result", (row) => <Badge code={resultOf(row)} />],
  ["Actor", (row) => row.actor],
  ["Days", (row) => number(row.days), "number"],
  ["Late batches", (row) => number(row.overdue_batches), "number"],
  ["Totals compared", (row) => number(row.compared), "number"],
  ["Repaired", (row) => number(row.repaired), "number"],
  ["Alerts", (row) => number(row.alerts), "number"],
];

export function ReconciliationsView(): JSX.Element {
  return (
    <>
      <Heading title={say("Reconciliations")}>
        <Action
          of="reconcile"
          label="Reconcile now"
          style="primary"
          about={say(
            "This applies late data, recounts usage from the evidence, and issues any corrections. Without dates, it covers yesterday and every day that has changed.",
          )}
          fields={["from", "to"]}
        />
      </Heading>
      <Panel>
        <List
          of="reconciliations list"
          query={{ "newest-first": true }}
          columns={RUN_COLUMNS}
          empty="No reconciliation has run yet."
        />
      </Panel>
    </>
  );
}

// In the meter's own unit, since rounding to hours would hide a small difference.
const SUM_COLUMNS: Column<Comparison>[] = [
  [
    "Scope",
    (row) => (
      <span>
        {term(`sum.${row.sum}`)} <small>{minute(row.start)}</small>
      </span>
    ),
  ],
  ["Tenant", (row) => (row.tenant ? <TenantName tenant={row.tenant} /> : say("All"))],
  [
    "Meter",
    (row) => (
      <span>
        {term(row.meter)} <small>{row.sku}</small>
      </span>
    ),
  ],
  ["Unit", (row) => term(row.unit)],
  ["Live", (row) => number(row.live, 9), "number"],
  ["Recount", (row) => number(row.recount, 9), "number"],
  ["Late data", (row) => number(row.overdue, 9), "number"],
  [
    "Unexplained",
    (row) =>
      Number(row.unexplained) ? <strong class="bad">{number(row.unexplained, 9)}</strong> : "0",
    "number",
  ],
];

export function ReconciliationView({ id }: { id: string }): JSX.Element {
  return (
    <>
      <Heading
        title={`${say("Report")} #${id}`}
        above={[linkTo(["reconciliations"]), say("Reconciliations")]}
      />
      <Panel
        hint={say(
          "The report lists each meter's overall total, and every total in which the live count and the recount differed.",
        )}
      >
        <Filters>
          <TextFilter name="tenant" label="Tenant ID" />
          <SwitchFilter name="differences" label="Only differences" />
        </Filters>
        <List
          of="reconciliations show"
          query={{ id }}
          filter={chosen("tenant", "differences")}
          columns={SUM_COLUMNS}
          empty="There was nothing to compare."
        />
      </Panel>
    </>
  );
}
