/** The reports that tie to the ledger: revenue, receivables and wallet liability. */

import type { JSX } from "preact";
import { route } from "../api/declarations";
import { useLoad } from "../api/load";
import type { Decimal } from "../api/rows";
import { money, sumOf } from "../base/format";
import type { Drawing } from "../charts/drawing";
import { ChoiceFilter, chosen, recentMonths, TextFilter } from "../parts/filters";
import { chosenLabels, labelColumns } from "../parts/label_filters";
import { Facts, Heading, Panel } from "../parts/layout";
import { List, type Column } from "../parts/table";
import { say, term, type Phrase } from "../words/say";
import { byMonth, byRow, nameOf } from "./drawings";
import {
  CHART_ROWS_MAX,
  chosenMonths,
  chosenPer,
  chosenScope,
  NO_ROWS,
  ReportChart,
  ReportFilters,
  TENANT,
  ThroughFilter,
} from "./report";

interface Revenue {
  period: string;
  tenant: string;
  meter: string;
  sku: string | null;
  amount: Decimal;
}

function revenueDrawing(rows: Revenue[]): Drawing {
  const blank = say(chosenLabels().length ? "No label" : "Revenue");
  return {
    title: say("Revenue by month"),
    across: say("Month"),
    isMoney: true,
    ...byMonth(rows, (row) => nameOf(row, blank, row.tenant, term(row.meter), row.sku)),
  };
}

export function RevenueView(): JSX.Element {
  const per = chosenPer("sku");
  const filter = { ...chosenMonths(), ...chosenScope() };
  const charted = { ...filter, per: chosenLabels().length ? "total" : per, limit: CHART_ROWS_MAX };
  return (
    <>
      <Heading title={say("Revenue")} />
      <Panel
        hint={say(
          "What was invoiced, without tax. Corrections and voids count in the month that they correct.",
        )}
      >
        <ReportFilters per={["sku", "meter", "tenant", "total"]}>
          <ChoiceFilter name="period" label="Month" choices={recentMonths()} />
          <ThroughFilter />
        </ReportFilters>
        <ReportChart
          from={useLoad<Revenue>(route("reports revenue", charted))}
          draw={revenueDrawing}
        />
        <List<Revenue>
          of="reports revenue"
          query={{ per, sort: "-period" }}
          filter={filter}
          columns={[
            ["Month", (row) => row.period, "time"],
            per === "tenant" && TENANT,
            ["sku", "meter"].includes(per) && ["Meter", (row) => term(row.meter)],
            per === "sku" && ["SKU", (row) => row.sku],
            ...labelColumns(),
            ["Amount", (row) => money(row.amount), "number"],
          ]}
          empty="No month has been invoiced yet."
        />
      </Panel>
    </>
  );
}

/** The amounts of a balance, each with its title. */
type Parts<Name extends string> = [title: Phrase, name: Name][];
type Balance<Name extends string> = { tenant: string } & Record<Name | "total", Decimal>;

const balanceColumns = <Name extends string>(parts: Parts<Name>): Column<Balance<Name>>[] => [
  ...(chosenPer("tenant") === "tenant" ? [TENANT] : []),
  ...labelColumns(),
  ...[...parts, ["Total", "total"] as const].map(([title, name]): Column<Balance<Name>> => [
    title,
    (row) => money(row[name]),
    "number",
  ]),
];

const chosenBalances = () => ({ ...chosen("at"), ...chosenScope() });

function BalanceFilters(): JSX.Element {
  return (
    <ReportFilters per={["tenant", "total"]}>
      <TextFilter name="at" label="At the start of" type="date" />
    </ReportFilters>
  );
}

const AGES = [
  ["Not yet due", "not_due"],
  ["1 to 30 days", "days_1_30"],
  ["31 to 60 days", "days_31_60"],
  ["61 to 90 days", "days_61_90"],
  ["Over 90 days", "days_over_90"],
  ["Unapplied", "unapplied"],
] as const satisfies Parts<string>;
type Receivable = Balance<(typeof AGES)[number][1]>;

const agesDrawing = (rows: Receivable[]): Drawing => ({
  title: say("Receivables by days overdue"),
  across: say("Days overdue"),
  isMoney: true,
  categories: AGES.map(([title]) => say(title)),
  ticks: ["0", "1–30", "31–60", "61–90", ">90", "–"],
  bars: [
    { label: say("Amount"), values: AGES.map(([, name]) => sumOf(rows.map((row) => row[name]))) },
  ],
});

export function ReceivablesView(): JSX.Element {
  const filter = chosenBalances();
  const totals = useLoad<Receivable>(
    route("reports receivables", { ...filter, by: undefined, per: "total" }),
  );
  const [total] = totals.reply?.data ?? [];
  return (
    <>
      <Heading title={say("Receivables")} />
      <Panel
        hint={say(
          "What tenants owe, by the days that it is overdue. Unapplied money was paid, and is set against no open document.",
        )}
      >
        <BalanceFilters />
        {total && <Facts of={[["Total", money(total.total)]]} />}
        <ReportChart from={totals} draw={agesDrawing} />
        <List<Receivable>
          of="reports receivables"
          query={{ per: chosenPer("tenant"), sort: "-total" }}
          filter={filter}
          columns={balanceColumns([...AGES])}
          empty="Nobody owes anything."
        />
      </Panel>
    </>
  );
}

const HOLDINGS: Parts<"cash" | "grants"> = [
  ["Cash", "cash"],
  ["Grants", "grants"],
];
type Liability = Balance<"cash" | "grants">;

function liabilityDrawing(rows: Liability[]): Drawing {
  const { axis, series } = byRow(rows, (row) => nameOf(row, say("Total"), row.tenant));
  return {
    title: say("The largest wallets"),
    across: say("Name"),
    isMoney: true,
    ...axis,
    bars: HOLDINGS.map(([title, name]) => series(say(title), (row) => row[name])),
  };
}

export function LiabilityView(): JSX.Element {
  const filter = chosenBalances();
  const query = { per: chosenPer("tenant"), sort: "-total" };
  const [total] =
    useLoad<Liability>(route("reports liability", { ...filter, by: undefined, per: "total" })).reply
      ?.data ?? [];
  return (
    <>
      <Heading title={say("Wallet liability")} />
      <Panel
        hint={say(
          "The cash and the grants in wallets, as the ledger has them. Usage is taken off once it is invoiced.",
        )}
      >
        <BalanceFilters />
        {total && (
          <Facts
            of={[
              ["Cash", money(total.cash)],
              ["Grants", money(total.grants)],
              ["Total", money(total.total)],
            ]}
          />
        )}
        <ReportChart
          from={useLoad<Liability>(route("reports liability", { ...filter, ...query }))}
          draw={liabilityDrawing}
        />
        <List<Liability>
          of="reports liability"
          query={query}
          filter={filter}
          columns={balanceColumns(HOLDINGS)}
          empty={NO_ROWS}
        />
      </Panel>
    </>
  );
}
