/** This month's spending by day, against last month's, with the forecast. */

import type { JSX } from "preact";
import { route } from "../api/declarations";
import { STEADILY_MS, useLoad } from "../api/load";
import type { Decimal } from "../api/rows";
import { money, number } from "../base/format";
import { Chart } from "../charts/chart";
import { Facts, Panel } from "../parts/layout";
import { Empty, Loaded } from "../parts/states";
import { say } from "../words/say";

type Amount = "spent" | "total" | "forecast" | "last_month" | "last_month_total";
type Day = { day: number } & Record<Amount, Decimal | null>;

interface Months {
  period: string;
  last_period: string;
  forecast_basis_days: number;
}

const MONTH_DAYS_MAX = 31;

function Charts({ days, months }: { days: Day[]; months: Months }): JSX.Element {
  const column = (name: Amount) => days.map((day) => day[name]);
  const last = (name: Amount) =>
    column(name)
      .filter((amount) => amount !== null)
      .at(-1) ?? null;
  const today = days.filter((day) => day.total !== null).length;
  const lastMonthByToday = days[today - 1]?.last_month_total ?? last("last_month_total");
  const common = {
    across: say("Day of the month"),
    categories: days.map(({ day }) => String(day)),
    isMoney: true,
  };
  const { period, last_period: lastPeriod, forecast_basis_days: basisDays } = months;
  const forecast = { label: say("Forecast"), values: column("forecast") };
  return (
    <>
      <Facts
        of={[
          ["Forecast for this month", basisDays ? money(last("forecast")) : say("Not yet")],
          ["Last month, up to the same day", money(lastMonthByToday)],
          ["All of last month", money(last("last_month_total"))],
        ]}
      />
      <div class="halves">
        <Chart
          drawing={{
            ...common,
            title: say("Spend on each day"),
            bars: [{ label: period, values: column("spent") }],
            lines: [{ label: lastPeriod, values: column("last_month"), style: "compared" }],
          }}
        />
        <Chart
          drawing={{
            ...common,
            title: say("Running total"),
            lines: [
              { label: period, values: column("total") },
              ...(basisDays ? [{ ...forecast, style: "expected" as const }] : []),
              { label: lastPeriod, values: column("last_month_total"), style: "compared" },
            ],
          }}
        />
      </div>
      <p class="hint">
        {say("Days are in UTC, and amounts include tax.")}{" "}
        {basisDays
          ? say(
              "The forecast repeats the mean daily cost of recent usage (days counted: {days}), and adds the commitments that this would not reach.",
              { days: number(basisDays) },
            )
          : say("A forecast starts on the third day of usage.")}
      </p>
    </>
  );
}

export function DailySpending(): JSX.Element {
  const url = route("daily-spending", { limit: MONTH_DAYS_MAX });
  return (
    <Panel title={say("Spend by day")}>
      <Loaded from={useLoad<Day, Months>(url, STEADILY_MS)}>
        {(reply) =>
          reply.data.some((day) => Number(day.spent) || Number(day.last_month)) ? (
            <Charts days={reply.data} months={reply} />
          ) : (
            <Empty>{say("There is no priced usage this month or last month.")}</Empty>
          )
        }
      </Loaded>
    </Panel>
  );
}
