/** The charts and rows behind a finding. */

import type { JSX } from "preact";
import { route } from "../api/declarations";
import { useLoad } from "../api/load";
import type { BaselineDay, Finding, Usage } from "../api/rows";
import { minute, quantity } from "../base/format";
import { linkTo, type Query } from "../base/place";
import { Chart } from "../charts/chart";
import {
  baselineDrawing,
  dateOf,
  DAY_MS,
  HOUR_MS,
  measureOf,
  usageDrawing,
} from "../charts/drawings";
import { Panel } from "../parts/layout";
import { Empty, Loaded } from "../parts/states";
import { List } from "../parts/table";
import { UsageList } from "../tenant/usage";
import { say, term } from "../words/say";
import { MismatchList } from "./cross_checks";
import { GapList } from "./gaps";

const DAYS_CHARTED_MAX = 120;

interface Props {
  finding: Finding;
  tenant: string;
}

const measureIn = (finding: Finding) =>
  (JSON.parse(finding.arguments) as { measure?: string }).measure;

function Days({ finding, tenant }: Props): JSX.Element {
  const fromMs = Date.parse(finding.start) - 30 * DAY_MS;
  const toMs = Math.min(Date.parse(finding.end) + 7 * DAY_MS, fromMs + DAYS_CHARTED_MAX * DAY_MS);
  const query = { tenant, from: dateOf(fromMs), to: toMs < Date.now() && dateOf(toMs) };
  return (
    <Loaded from={useLoad<BaselineDay>(route("baselines days", query))}>
      {({ data }) => {
        const measure = (data.find((day) => day.measure === measureIn(finding)) ?? data[0])
          ?.measure;
        const days = data.filter((day) => day.measure === measure);
        return days.length ? (
          <Chart drawing={baselineDrawing(days, finding)} />
        ) : (
          <Empty>{say("There is no usage in this period.")}</Empty>
        );
      }}
    </Loaded>
  );
}

/** From a day before the finding, by SKU. */
function Hours({ finding, tenant }: Props): JSX.Element {
  const fromMs = Math.floor((Date.parse(finding.start) - DAY_MS) / HOUR_MS) * HOUR_MS;
  const toMs = fromMs + 3 * DAY_MS;
  const query = {
    tenant,
    window: "hour",
    from: new Date(fromMs).toISOString(),
    to: new Date(toMs).toISOString(),
  };
  const measure = measureIn(finding) === "tokens" ? "tokens" : "card_time";
  return (
    <Loaded from={useLoad<Usage>(route("usage", query))}>
      {({ data }) => {
        const rows = data.filter((row) => measureOf(row.meter) === measure);
        return (
          rows.length > 0 && (
            <Chart drawing={usageDrawing(rows, [], "hour", [fromMs, Math.min(toMs, Date.now())])} />
          )
        );
      }}
    </Loaded>
  );
}

const spanOf = (finding: Finding) => ({
  tenant: finding.tenant ?? "",
  from: finding.start,
  to: finding.end,
});

/** Selects the gaps that the finding is about. A gap's finding is about one node. */
export const gapsOf = (finding: Finding): Query => ({
  ...spanOf(finding),
  where: finding.kind === "gap" && finding.nodes ? [`node=${finding.nodes}`] : [],
});

export function FindingEvidence({
  finding,
  tenant,
}: {
  finding: Finding;
  tenant: string | null;
}): JSX.Element {
  const { kind } = finding;
  const span = spanOf(finding);
  const hasSpan = Date.parse(finding.end) > Date.parse(finding.start);
  return (
    <>
      {tenant && (
        <Panel
          title={say("Compared with the baseline")}
          hint={say(
            "The finding's days are shaded red. The grey band is this tenant's normal range.",
          )}
        >
          <Days finding={finding} tenant={tenant} />
          <Hours finding={finding} tenant={tenant} />
        </Panel>
      )}
      {(kind === "gap" || kind === "zero") && (
        <Panel title={say("Gaps")}>
          <GapList query={gapsOf(finding)} />
        </Panel>
      )}
      {(kind === "mismatch" || finding.cause === "double_counting") && (
        <Panel title={say("Mismatches")}>
          <MismatchList query={span} />
        </Panel>
      )}
      {finding.tenant && hasSpan && (
        <Panel title={say("Usage during the finding")}>
          <UsageList of="usage" query={span} />
        </Panel>
      )}
      {finding.action === "block" && kind !== "books" && finding.tenant && (
        <Panel title={say("Usage when the invoice was put on hold")}>
          <List<Usage>
            of="findings snapshot"
            query={{ id: finding.id }}
            name="snapshot"
            empty="There are no records."
            columns={[
              ["Start", (row) => minute(row.start), "time"],
              ["Meter", (row) => term(row.meter)],
              ["SKU", (row) => row.sku],
              ["Quantity", (row) => quantity(row.quantity, row.unit), "number"],
            ]}
          />
        </Panel>
      )}
      {kind === "books" && (
        <p>
          <a href={linkTo(["reconciliations"])}>{say("Reconciliations")}</a> ·{" "}
          <a href={linkTo(["invoices"], { held: true })}>
            {say("Invoices and corrections on hold")}
          </a>
        </p>
      )}
      {kind === "breaker" && (
        <p>
          <a href={linkTo(["findings"], { severity: "high" })}>{say("High-severity findings")}</a>
        </p>
      )}
    </>
  );
}
