import type { JSX } from "preact";
import type { Decimal, SessionCost } from "../api/rows";
import { hours, minute, money, number, percent } from "../base/format";
import {
  chosen,
  chosenMonth,
  chosenMonthRange,
  Filters,
  MonthFilter,
  TextFilter,
} from "../parts/filters";
import { labelFilter, LabelFilters, LabelSet } from "../parts/label_filters";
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

const columns = (tenant: string, period: string): Column<SessionCost>[] => [
  [
    "Session",
    (row) => (
      <span>
        <SessionName tenant={tenant} period={period} row={row} />
        <LabelSet labels={row.labels} />
      </span>
    ),
    "wide",
    "session",
  ],
  ["Start", (row) => minute(row.start), "time"],
  ["End", (row) => minute(row.end), "time"],
  ["GPU-hours", (row) => hours(row.card_time), "number"],
  ["Idle", (row) => percent(row.idle_share), "number"],
  ["Idle cost, including tax", (row) => money(row.idle_total), "number"],
  ["Cost, including tax", (row) => money(row.total), "number"],
];

export function SessionsSection({ tenant }: { tenant: string }): JSX.Element {
  const { search } = chosen("search");
  const query = { tenant, period: chosenMonth(), search, ...labelFilter() };
  return (
    <Panel
      hint={say(
        "Idle is the share of the sampled GPU time in which no kernel ran. A dash means that no agent sampled the session. Costs are current, and include any corrections.",
      )}
    >
      <Filters>
        <TextFilter name="search" label="Job or session" />
        <MonthFilter />
        <LabelFilters scope={{ tenant, ...chosenMonthRange() }} />
      </Filters>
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
                (search ?? labelFilter().label)
                  ? "No session in {period} matches. Try another month."
                  : "There are no sessions in {period}.",
                { period },
              )}
              columns={columns(tenant, period)}
            />
          </>
        )}
      </Paged>
    </Panel>
  );
}
