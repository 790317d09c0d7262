import type { JSX } from "preact";
import { route } from "../api/declarations";
import type { Decimal, SessionCost } from "../api/rows";
import { hours, minute, money, number, percent, quantity } from "../base/format";
import { linkWith } from "../base/place";
import { Download } from "../parts/actions";
import {
  ChoiceFilter,
  chosen,
  chosenMonth,
  Filters,
  MonthFilter,
  TextFilter,
} from "../parts/filters";
import { Badge, Panel } from "../parts/layout";
import { tenantLink } from "../parts/links";
import { Paged, Table, type Column } from "../parts/table";
import { say, term } from "../words/say";

export interface SessionTotals {
  period: string;
  provisional: boolean;
  count: number;
  sum: Decimal;
  sum_of_all_months?: Decimal;
}

function SessionName(props: { tenant: string; period: string; row: SessionCost }): JSX.Element {
  const { tenant, period, row } = props;
  if (row.kind === "events")
    return <a href={tenantLink(tenant, ["tokens"], { period })}>{term(row.kind)}</a>;
  if (row.kind !== "session" || !row.session)
    return (
      <>
        {term(row.kind)} {row.session}
      </>
    );
  return <a href={tenantLink(tenant, ["sessions", row.session], { period })}>{row.session}</a>;
}

const LINE_COLUMNS: Column<SessionCost>[] = [
  [
    "Quantity on this line",
    (row) => quantity(row.line_quantity ?? null, row.line_unit ?? null, 4),
    "number",
  ],
  ["Amount", (row) => money(row.line_amount ?? null), "number"],
];

const COST_COLUMNS: Column<SessionCost>[] = [
  ["GPU-hours", (row) => hours(row.card_time), "number"],
  ["Idle", (row) => percent(row.idle_share), "number"],
  ["Cost of idle time", (row) => money(row.idle_cost), "number"],
  ["Cost, including tax", (row) => money(row.total), "number"],
];

export function SessionsSection({ tenant }: { tenant: string }): JSX.Element {
  const line = chosen("meter", "sku", "price");
  const query = { tenant, period: chosenMonth(), ...chosen("search", "order"), ...line };
  return (
    <Panel
      hint={say(
        "Idle is the share of the sampled GPU time in which no kernel ran. A dash means that no agent sampled the session. Costs are current, and include any corrections.",
      )}
    >
      <Filters>
        <TextFilter name="search" label="Job or session" />
        <MonthFilter />
        <ChoiceFilter name="order" label="Sort by" choices={["newest", "cost"]} usual="newest" />
        <Download
          label="CSV"
          url={route("sessions list", { ...query, format: "csv" })}
          fileName={`sessions-${tenant}.csv`}
        />
      </Filters>
      {line.meter && (
        <div class="banner plain">
          <p>
            {say("Showing one invoice line: {meter}, {sku}", {
              meter: term(line.meter),
              sku: line.sku ?? "",
            })}
            {line.price && ` @ ${money(line.price as Decimal)}`}
          </p>
          <a href={linkWith({ meter: null, sku: null, price: null, after: null })}>
            {say("Show all")}
          </a>
        </div>
      )}
      <Paged<SessionCost, SessionTotals> of="sessions list" query={query}>
        {({ data, period, provisional, count, sum }) => (
          <>
            {count > 0 && (
              <p class="summary">
                {say("{period}: {count} listed, {sum} in total", {
                  period,
                  count: number(count),
                  sum: money(sum),
                })}{" "}
                {provisional && <Badge code="provisional" />}
              </p>
            )}
            <Table
              rows={data}
              empty={say(
                query.search
                  ? "No session in {period} matches. Try another month."
                  : "There are no sessions in {period}.",
                { period },
              )}
              columns={[
                [
                  "Session",
                  (row) => <SessionName tenant={tenant} period={period} row={row} />,
                  "wide",
                ],
                ["Start", (row) => minute(row.start), "time"],
                ["End", (row) => minute(row.end), "time"],
                ...(line.meter ? LINE_COLUMNS : COST_COLUMNS),
              ]}
            />
          </>
        )}
      </Paged>
    </Panel>
  );
}
