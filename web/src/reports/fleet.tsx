/** The reports of what the GPUs did and earned: utilisation, idle cost and margin. */

import type { JSX } from "preact";
import { route } from "../api/declarations";
import { useLoad } from "../api/load";
import type { Decimal } from "../api/rows";
import { hours, money, percent } from "../base/format";
import type { Drawing } from "../charts/drawing";
import { chosen, MonthFilter, TextFilter } from "../parts/filters";
import { labelColumns } from "../parts/label_filters";
import { Heading, Panel } from "../parts/layout";
import { NodeName, tenantLink } from "../parts/links";
import { List } from "../parts/table";
import { say } from "../words/say";
import { byRow, nameOf } from "./drawings";
import {
  chosenMonths,
  chosenPer,
  chosenScope,
  NO_ROWS,
  ReportChart,
  ReportFilters,
  TENANT,
  ThroughFilter,
} from "./report";

type Figures<Name extends string> = Record<Name, Decimal | null>;

function MonthsFilter(): JSX.Element {
  return (
    <>
      <MonthFilter />
      <ThroughFilter />
    </>
  );
}

type Utilisation = { sku: string; node: string | null } & Figures<
  "available" | "unreported" | "sold" | "measured" | "busy" | "sold_share" | "busy_share"
>;

/** What is left of one time after another, in hours; unknown if either is. */
const hoursLeft = (whole: Decimal | null, part: Decimal | null) =>
  whole === null || part === null ? null : Math.max(0, Number(whole) - Number(part)) / 3600;

function utilisationDrawing(rows: Utilisation[]): Drawing {
  const { axis, series } = byRow(rows, (row) => nameOf(row, say("Total"), row.sku, row.node));
  return {
    title: say("GPU-hours"),
    across: say("Name"),
    ...axis,
    bars: [
      series(say("Busy"), (row) => hoursLeft(row.busy, "0")),
      series(say("Idle"), (row) => hoursLeft(row.measured, row.busy)),
      series(say("Sold, not measured"), (row) => hoursLeft(row.sold, row.measured)),
      series(say("Not sold"), (row) => hoursLeft(row.available, row.sold)),
    ],
  };
}

export function UtilisationView(): JSX.Element {
  const per = chosenPer("sku");
  const query = { per, ...chosenMonths(), sort: "-sold" };
  const filter = chosenScope();
  return (
    <>
      <Heading title={say("Utilisation")} />
      <Panel
        hint={say(
          "In GPU-hours. Only an agent can tell what was available and busy, so a dash means unknown.",
        )}
      >
        <ReportFilters per={["sku", "node", "total"]}>
          <MonthsFilter />
        </ReportFilters>
        <ReportChart
          from={useLoad<Utilisation>(route("reports utilisation", { ...query, ...filter }))}
          draw={utilisationDrawing}
        />
        <List<Utilisation>
          of="reports utilisation"
          query={query}
          filter={filter}
          columns={[
            per !== "total" && ["SKU", (row) => row.sku],
            per === "node" && ["Node", (row) => <NodeName node={row.node} />],
            ...labelColumns(),
            ["Available", (row) => hours(row.available), "number"],
            ["Unreported", (row) => hours(row.unreported), "number"],
            ["Sold", (row) => hours(row.sold), "number"],
            ["Measured", (row) => hours(row.measured), "number"],
            ["Busy", (row) => hours(row.busy), "number"],
            ["Sold of available", (row) => percent(row.sold_share), "number"],
            ["Busy of measured", (row) => percent(row.busy_share), "number"],
          ]}
          empty={NO_ROWS}
        />
      </Panel>
    </>
  );
}

type Idle = { tenant: string; session?: string } & Figures<
  "sold" | "measured" | "idle" | "idle_share" | "idle_cost"
>;

function idleDrawing(rows: Idle[]): Drawing {
  const { axis, series } = byRow(rows, (row) => nameOf(row, say("Total"), row.tenant, row.session));
  return {
    title: say("The highest idle costs"),
    across: say("Name"),
    isMoney: true,
    ...axis,
    bars: [series(say("Idle cost"), (row) => row.idle_cost)],
  };
}

export function IdleView(): JSX.Element {
  const per = chosenPer("session");
  const query = { per, ...chosenMonths() };
  const filter = chosenScope();
  const { period } = chosenMonths();
  return (
    <>
      <Heading title={say("Idle cost")} />
      <Panel
        hint={say(
          "What tenants pay, without tax, for the GPU-hours in which no kernel ran. A dash means that activity was not measured.",
        )}
      >
        <ReportFilters per={["session", "tenant", "total"]}>
          <MonthsFilter />
        </ReportFilters>
        <ReportChart
          from={useLoad<Idle>(route("reports idle", { ...query, ...filter }))}
          draw={idleDrawing}
        />
        <List<Idle>
          of="reports idle"
          query={query}
          filter={filter}
          columns={[
            per !== "total" && TENANT,
            per === "session" && [
              "Session",
              ({ tenant, session = "" }) => (
                <a href={tenantLink(tenant, ["sessions", session], { period })}>{session}</a>
              ),
              "wide",
            ],
            ...labelColumns(),
            ["Sold", (row) => hours(row.sold), "number"],
            ["Measured", (row) => hours(row.measured), "number"],
            ["Idle", (row) => hours(row.idle), "number"],
            ["Idle of measured", (row) => percent(row.idle_share), "number"],
            ["Idle cost", (row) => money(row.idle_cost), "number"],
          ]}
          empty={NO_ROWS}
        />
      </Panel>
    </>
  );
}

type Margin = Record<"period" | "tenant" | "provisional", string> &
  Record<"sku" | "model", string | null> &
  Figures<"sold" | "revenue" | "cost" | "margin" | "margin_share" | "unsold_cost">;

function marginDrawing(rows: Margin[]): Drawing {
  const hasMonths = rows.some((row) => row.period !== rows[0]?.period);
  const blank = say(chosenPer("sku") === "total" ? "Total" : "Others");
  const { axis, series } = byRow(rows, (row) =>
    nameOf(row, blank, row.tenant, row.sku, row.model, hasMonths ? row.period : null),
  );
  return {
    title: say("Revenue, as cost and margin"),
    across: say("Name"),
    isMoney: true,
    ...axis,
    bars: [
      series(say("GPU cost"), (row) => row.cost),
      series(say("Margin"), (row) => row.margin),
      series(say("Revenue of unknown cost"), (row) => (row.cost === null ? row.revenue : null)),
    ],
  };
}

export function MarginView(): JSX.Element {
  const per = chosenPer("sku");
  const query = { per, ...chosenMonths(), ...chosen("model-label"), sort: "-period,-revenue" };
  const filter = chosenScope();
  return (
    <>
      <Heading title={say("Margin")} />
      <Panel
        hint={say(
          "Revenue without tax, against what the GPU-hours that were sold cost you. A dash means that their cost is unknown: give it under GPU costs, and label the sessions that serve a model.",
        )}
      >
        <ReportFilters per={["sku", "model", "tenant", "total"]}>
          <MonthsFilter />
          <TextFilter name="model-label" label="Label of the served model" />
        </ReportFilters>
        <ReportChart
          from={useLoad<Margin>(route("reports margin", { ...query, ...filter }))}
          draw={marginDrawing}
        />
        <List<Margin>
          of="reports margin"
          query={query}
          filter={filter}
          columns={[
            [
              "Month",
              ({ period, provisional }) =>
                provisional === "yes" ? say("{period} (draft)", { period }) : period,
              "time",
            ],
            per === "tenant" && TENANT,
            per === "sku" && ["SKU", (row) => row.sku ?? say("Others")],
            per === "model" && ["Served model", (row) => row.model ?? say("Others")],
            ...labelColumns(),
            ["GPU-hours", (row) => hours(row.sold), "number"],
            ["Revenue", (row) => money(row.revenue), "number"],
            ["GPU cost", (row) => money(row.cost), "number"],
            ["Margin", (row) => money(row.margin), "number"],
            ["Margin of revenue", (row) => percent(row.margin_share), "number"],
            ["sku", "total"].includes(per) && [
              "Cost of unsold time",
              (row) => money(row.unsold_cost),
              "number",
            ],
          ]}
          empty={NO_ROWS}
        />
      </Panel>
    </>
  );
}
