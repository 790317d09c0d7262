import type { JSX } from "preact";
import { route } from "../api/declarations";
import { useLoad } from "../api/load";
import type { Comparison, Decimal, Reconciliation } from "../api/rows";
import { minute, money, number, time } from "../base/format";
import { linkTo } from "../base/place";
import { Action } from "../parts/actions";
import { chosen, Filters, SwitchFilter, TextFilter } from "../parts/filters";
import { Badge, Facts, Heading, Panel } from "../parts/layout";
import { TenantName } from "../parts/links";
import { Message } from "../parts/message";
import { LoadedRow } from "../parts/states";
import { List, type Column } from "../parts/table";
import { say, term, type Phrase } from "../words/say";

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
  ["Result", (row) => <Badge code={row.result} />],
  ["Actor", (row) => row.actor],
  ["Days", (row) => number(row.days), "number"],
  ["Late batches", (row) => number(row.overdue_batches), "number"],
  ["Totals compared", (row) => number(row.compared), "number"],
  ["Repaired", (row) => number(row.repaired), "number"],
  ["Documents issued", (row) => number(row.documents), "number"],
  ["Billed", (row) => money(row.billed), "number"],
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
  ["Worth", (row) => row.amount && money(row.amount), "number"],
];

interface IssuedDocument {
  number: string;
  tenant: string;
  period: string;
  kind: string;
  total: Decimal;
}

const DOCUMENT_COLUMNS: Column<IssuedDocument>[] = [
  ["Document", (row) => <a href={linkTo(["invoices", row.number])}>{row.number}</a>],
  ["Kind", (row) => term(row.kind)],
  ["Tenant", (row) => <TenantName tenant={row.tenant} />],
  ["Month", (row) => row.period],
  ["Total", (row) => money(row.total), "number"],
];

const EXPLANATIONS: Record<Reconciliation["result"], [tone: string, Phrase]> = {
  agrees: ["good", "Every live total matched its recount."],
  late_data: ["good", "Late data changed the live totals, and it explains every difference."],
  repaired: ["warning", "Some live totals differed slightly from the evidence, and were repaired."],
  drifted: [
    "bad",
    "Some live totals differed from the evidence, and nothing explains it. See `findings list --kind books`.",
  ],
  flawed: [
    "bad",
    "Evidence does not verify, so nothing was repaired or billed. See `findings list --kind books`.",
  ],
};

function Report({ run }: { run: Reconciliation }): JSX.Element {
  const { id } = run;
  const [tone, explanation] = EXPLANATIONS[run.result];
  const worth = useLoad<Comparison, { amount: Decimal }>(
    route("reconciliations show", { id, limit: 1 }),
  ).reply?.amount;
  return (
    <>
      <Heading
        title={`${say("Report")} #${id}`}
        above={[linkTo(["reconciliations"]), say("Reconciliations")]}
        badges={<Badge code={run.result} />}
      />
      <div class={`banner ${tone}`}>
        <p>
          <Message text={say(explanation)} />
        </p>
      </div>
      <Panel>
        <Facts
          of={[
            ["Time", time(run.time)],
            ["Actor", run.actor],
            ["Start", run.start && minute(run.start)],
            ["End", run.end && minute(run.end)],
            ["Totals compared", number(run.compared)],
            ["Late batches", number(run.overdue_batches)],
            ["Repaired", number(run.repaired)],
            ["Alerts", number(run.alerts)],
            ["The differences are worth", money(worth ?? null)],
            ["Billed", money(run.billed)],
          ]}
        />
      </Panel>
      <Panel title={say("Documents issued")}>
        <List
          of="reconciliations documents"
          query={{ id }}
          name="documents"
          columns={DOCUMENT_COLUMNS}
          empty="This reconciliation issued no invoice or correction."
        />
      </Panel>
      <Panel
        title={say("Totals compared")}
        hint={say(
          "The report lists each meter's overall total, and every total in which the live count and the recount differed. A day's difference is valued at the on-demand price, before tiers, discounts and tax.",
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

export function ReconciliationView({ id }: { id: string }): JSX.Element {
  return (
    <LoadedRow from={useLoad<Reconciliation>(route("reconciliations list", { id }))}>
      {(run) => <Report run={run} />}
    </LoadedRow>
  );
}
