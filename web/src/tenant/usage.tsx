import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { may, route } from "../api/declarations";
import { SLOWLY_MS, useLoad } from "../api/load";
import type { BaselineDay, Usage } from "../api/rows";
import { quantity } from "../base/format";
import type { Query } from "../base/place";
import { isOperator } from "../base/viewer";
import { Chart } from "../charts/chart";
import {
  dateOf,
  isDated,
  measureOf,
  startOfLast,
  usageDrawing,
  type Window,
} from "../charts/drawings";
import { Download } from "../parts/actions";
import { ChoiceFilter, chosen, Filters } from "../parts/filters";
import {
  chosenLabels,
  groupName,
  labelColumns,
  labelFilter,
  LabelFilters,
  labelQuery,
} from "../parts/label_filters";
import { Panel } from "../parts/layout";
import { csvName } from "../parts/list_tools";
import { Empty, Loaded, LoadedRow } from "../parts/states";
import { List } from "../parts/table";
import { say, term } from "../words/say";
import { useWallet, WalletFigures } from "./account_status";
import { LabelCosts } from "./label_costs";

type Range = [window: Window, count: number];

const USUAL_RANGE: Range = ["day", 30];
const RANGES = new Map<string, Range>([
  ["6h", ["5m", 72]],
  ["3d", ["hour", 72]],
  ["30d", USUAL_RANGE],
  ["90d", ["day", 90]],
  ["12m", ["month", 12]],
  ["8q", ["quarter", 8]],
  ["5y", ["year", 5]],
]);

interface ChartProps {
  rows: Usage[];
  window: Window;
  fromMs: number;
}

const drawingOf = ({ rows, window, fromMs }: ChartProps, days: BaselineDay[] = []) =>
  usageDrawing(
    rows,
    days,
    window,
    [fromMs, Date.now()],
    chosenLabels().length ? groupName : undefined,
  );

function ChartWithBaseline(props: ChartProps & { tenant: string; measure: string }): JSX.Element {
  const url = route("baselines days", { tenant: props.tenant, from: dateOf(props.fromMs) });
  return (
    <Loaded from={useLoad<BaselineDay>(url)}>
      {({ data }) => (
        <Chart
          drawing={drawingOf(
            props,
            data.filter((day) => day.measure === props.measure),
          )}
        />
      )}
    </Loaded>
  );
}

function UsageChart({ tenant }: { tenant: string }): JSX.Element {
  const { range = "", meter } = chosen("range", "meter");
  const [window, count] = RANGES.get(range) ?? USUAL_RANGE;
  const fromMs = useMemo(() => startOfLast(count, window), [window, count]);
  const query = {
    tenant,
    window,
    ...labelQuery(),
    from: isDated(window) ? dateOf(fromMs) : new Date(fromMs).toISOString(),
  };
  const usage = useLoad<Usage>(route("usage", query), SLOWLY_MS);

  const measures = [...new Set(usage.reply?.data.map((row) => measureOf(row.meter)))].sort();
  const measure = meter ?? measures[0] ?? "card_time";
  const rows = usage.reply?.data.filter((row) => measureOf(row.meter) === measure) ?? [];
  // The portal hides the baseline, which would show a thief how much usage goes unnoticed.
  // A baseline is of all the tenant's usage, and so does not fit a part of it.
  const baselineMeasure =
    window === "day" &&
    isOperator() &&
    !labelFilter().label &&
    new Map([
      ["card_time", "card_hours"],
      ["tokens", "tokens"],
    ]).get(measure);
  return (
    <Panel
      title={say("Usage over time")}
      actions={
        <Download
          label="CSV"
          url={route("usage", { ...query, format: "csv", bom: true })}
          fileName={csvName("usage", query)}
        />
      }
    >
      <Filters>
        <ChoiceFilter name="meter" label="Meter" choices={measures} usual={measure} />
        <ChoiceFilter name="range" label="Range" choices={[...RANGES.keys()]} usual="30d" />
        <LabelFilters scope={{ tenant, from: query.from }} canGroup />
      </Filters>
      <Loaded from={usage}>
        {() => {
          const chart = { rows, window, fromMs };
          if (rows.length === 0) return <Empty>{say("There is no usage in this period.")}</Empty>;
          return baselineMeasure ? (
            <ChartWithBaseline {...chart} tenant={tenant} measure={baselineMeasure} />
          ) : (
            <Chart drawing={drawingOf(chart)} />
          );
        }}
      </Loaded>
    </Panel>
  );
}

export function UsageList(props: { of: string; query?: Query }): JSX.Element {
  return (
    <List<Usage>
      {...props}
      name="usage"
      pauseMs={SLOWLY_MS}
      empty="There is no usage in this period."
      columns={[
        ...(props.query?.by ? labelColumns() : []),
        ["Meter", (row) => term(row.meter)],
        ["SKU", (row) => row.sku],
        ["Quantity", (row) => quantity(row.quantity, row.unit), "number"],
      ]}
    />
  );
}

function Wallet({ tenant }: { tenant: string }): JSX.Element {
  return (
    <LoadedRow from={useWallet(tenant)}>{(wallet) => <WalletFigures wallet={wallet} />}</LoadedRow>
  );
}

/** A login that is limited to a project sees that project's cost in place of the wallet. */
export function UsageSection({ tenant }: { tenant: string }): JSX.Element {
  const labels = labelQuery();
  const hasWallet = may("wallets list");
  return (
    <>
      {hasWallet && <Wallet tenant={tenant} />}
      <UsageChart tenant={tenant} />
      {(!hasWallet || Object.values(labels).some(Boolean)) && <LabelCosts tenant={tenant} />}
      <Panel title={say("This month so far")}>
        <UsageList of="usage" query={{ tenant, window: "running", ...labels }} />
      </Panel>
    </>
  );
}
