/** What the pages of reports share: their filters and their chart. */

import type { ComponentChildren, JSX } from "preact";
import type { Load } from "../api/load";
import type { Rows } from "../api/client";
import type { Query } from "../base/place";
import { Chart } from "../charts/chart";
import type { Drawing } from "../charts/drawing";
import type { Column } from "../parts/columns";
import {
  ChoiceFilter,
  chosen,
  chosenMonth,
  Filters,
  recentMonths,
  TextFilter,
} from "../parts/filters";
import { LabelFilters, labelQuery, labelScope } from "../parts/label_filters";
import { TenantName } from "../parts/links";
import type { Phrase } from "../words/say";

/** How many rows a chart is drawn from. */
export const CHART_ROWS_MAX = 10_000;

export const chosenPer = (usual: string): string => chosen("per").per ?? usual;

export function chosenMonths(): Query {
  const [period, { through }] = [chosenMonth(), chosen("through")];
  return { period, through: period && through && through > period ? through : undefined };
}

export const chosenScope = (): Query => ({ ...chosen("tenant"), ...labelQuery() });

export const TENANT: Column<{ tenant: string }> = [
  "Tenant",
  (row) => <TenantName tenant={row.tenant} />,
];

export function ThroughFilter(): JSX.Element | null {
  const period = chosenMonth();
  if (!period) return null;
  const choices = recentMonths().filter((month) => month >= period);
  return <ChoiceFilter name="through" label="Through" choices={choices} usual={period} />;
}

/** The first of `per` is the usual one. The children choose the report's time. */
export function ReportFilters(props: { per: string[]; children: ComponentChildren }): JSX.Element {
  return (
    <Filters>
      {props.children}
      <ChoiceFilter
        name="per"
        label="A row for each"
        choices={props.per}
        usual={props.per[0]}
        termPrefix="per."
      />
      <TextFilter name="tenant" label="Tenant ID" />
      <LabelFilters scope={labelScope()} canGroup />
    </Filters>
  );
}

/** It has nothing to say of an error or of no rows, because the list below it does. */
export function ReportChart<Row>(props: {
  from: Load<Rows<Row>>;
  draw: (rows: Row[]) => Drawing;
}): JSX.Element | null {
  const rows = props.from.reply?.data;
  return rows?.length ? <Chart drawing={props.draw(rows)} /> : null;
}

export const NO_ROWS: Phrase = "There is nothing to report for this time.";
