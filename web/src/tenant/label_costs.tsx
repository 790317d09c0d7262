/** What a month has cost, for each value of the chosen labels. */

import type { JSX } from "preact";
import { SLOWLY_MS } from "../api/load";
import type { Decimal } from "../api/rows";
import { hours, money } from "../base/format";
import { chosenMonth, Filters, MonthFilter } from "../parts/filters";
import { chosenLabels, groupName, labelFilter } from "../parts/label_filters";
import { Badge, Panel } from "../parts/layout";
import { Paged, Table, type Column } from "../parts/table";
import { say, term } from "../words/say";

interface Cost {
  kind: string;
  name: string | null;
  card_time: Decimal | null;
  subtotal: Decimal;
  tax: Decimal;
  total: Decimal;
}

/** Without their prefix, these names would choose other views of the costs. */
const VIEWS = ["session", "key"];

function nameOf(row: Cost): string {
  if (row.kind !== "usage") return [term(row.kind), row.name].filter(Boolean).join(" ");
  return groupName(row) || say("Usage");
}

const COLUMNS: Column<Cost>[] = [
  ["Label", nameOf, "wide", false],
  ["GPU-hours", (row) => hours(row.card_time), "number"],
  ["Subtotal", (row) => money(row.subtotal), "number"],
  ["Tax", (row) => money(row.tax), "number"],
  ["Total", (row) => money(row.total), "number"],
];

export function LabelCosts({ tenant }: { tenant: string }): JSX.Element {
  const by = chosenLabels().map((name) => (VIEWS.includes(name) ? `label.${name}` : name));
  return (
    <Panel title={say("Cost")}>
      <Filters>
        <MonthFilter />
      </Filters>
      <Paged<Cost, { period: string; provisional: boolean; sum: Decimal }>
        of="costs"
        name="costs"
        pauseMs={SLOWLY_MS}
        query={{ tenant, period: chosenMonth(), ...labelFilter(), by: by.join(), sort: "-total" }}
      >
        {({ data, period, provisional, sum }) => (
          <>
            <p class="summary">
              {say("{period}: {sum} in total", { period, sum: money(sum) })}{" "}
              {provisional && <Badge code="provisional" />}
            </p>
            <Table rows={data} columns={COLUMNS} empty={say("There is no usage in this period.")} />
          </>
        )}
      </Paged>
    </Panel>
  );
}
