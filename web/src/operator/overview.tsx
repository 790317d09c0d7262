import type { JSX } from "preact";
import { route } from "../api/declarations";
import { LIVE_MS, SLOWLY_MS, useLoad } from "../api/load";
import type { Decimal, Overview, Reconciliation, Spender } from "../api/rows";
import { minute, money, number, quantity, UNKNOWN } from "../base/format";
import { linkTo } from "../base/place";
import { Badge, Figure, Heading, Panel } from "../parts/layout";
import { TenantName } from "../parts/links";
import { Empty, Loaded, LoadedRow } from "../parts/states";
import { Table } from "../parts/table";
import { say, type Phrase } from "../words/say";
import { Checklist, type Step } from "./checklist";
import { DailySpending } from "./daily_spending";
import { FleetMap } from "./fleet_map";

const SPENDERS_SHOWN = 8;

/** A GPU that ran kernels for 30% of the time counts as 0.3 computing and 0.7 unused. */
function AllocatedGpus({ now }: { now: Overview }): JSX.Element {
  const parts: [style: string, label: Phrase, gpus: Decimal][] = [
    ["busy", "Computing", now.cards_busy],
    ["idle", "Unused", now.cards_idle],
    ["unsampled", "No readings", now.cards_unwatched],
  ];
  return (
    <Figure label="GPUs allocated" value={number(now.cards_held, 1)}>
      <div class="split" aria-hidden="true">
        {parts.map(([style, , gpus]) => (
          <span key={style} class={style} style={{ flexGrow: gpus }} />
        ))}
      </div>
      {parts.map(([style, label, gpus]) => (
        <span key={style} class={`key ${style}`}>
          {say(label)} {number(gpus, 1)}
        </span>
      ))}
    </Figure>
  );
}

function LastReconciliation(): JSX.Element {
  const url = route("reconciliations list", { "newest-first": true, limit: 1 });
  const { reply, problem } = useLoad<Reconciliation>(url, SLOWLY_MS);
  const last = reply?.data[0];
  return (
    <Figure
      label="Last reconciliation"
      value={last ? minute(last.time).slice("2026-".length) : UNKNOWN}
    >
      {last ? (
        <>
          <Badge code={last.result} />{" "}
          <a href={linkTo(["reconciliations", last.id])}>
            {say("{count} totals compared", { count: number(last.compared) })}
          </a>
        </>
      ) : (
        (problem?.message ?? say(reply ? "No reconciliation has run yet." : "Loading…"))
      )}
    </Figure>
  );
}

function Attention({ now }: { now: Overview }): JSX.Element {
  const items: [count: number, tone: string, label: Phrase, href?: string][] = [
    [
      now.high_findings,
      "bad",
      "High-severity findings",
      linkTo(["findings"], { severity: "high" }),
    ],
    [now.suspended_tenants, "bad", "Suspended tenants", linkTo(["tenants"], { troubled: true })],
    [now.troubled_nodes, "bad", "Nodes with problems", linkTo(["nodes"], { troubled: true })],
    [
      now.medium_findings,
      "warning",
      "Medium-severity findings",
      linkTo(["findings"], { severity: "medium" }),
    ],
    [
      now.held_documents,
      "warning",
      "Invoices and corrections on hold",
      linkTo(["invoices"], { held: true }),
    ],
    [
      now.recent_refusals,
      "warning",
      "Problems with events in the last 24 hours",
      linkTo(["refusals"]),
    ],
    [now.low_findings, "plain", "Low-severity findings", linkTo(["findings"], { severity: "low" })],
    [
      now.overdue_batches,
      "plain",
      "Batches of late data waiting for reconciliation",
      linkTo(["reconciliations"]),
    ],
    [now.waiting_messages, "plain", "Undelivered messages"],
  ];
  const shown = items.filter(([count]) => count > 0);
  if (shown.length === 0) return <Empty>{say("Nothing needs attention.")}</Empty>;
  return (
    <ul class="attention">
      {shown.map(([count, tone, label, href]) => (
        <li key={label}>
          <span class={`badge ${tone}`}>{number(count)}</span>{" "}
          {href ? <a href={href}>{say(label)}</a> : say(label)}
        </li>
      ))}
    </ul>
  );
}

function Business({ now }: { now: Overview }): JSX.Element {
  const spending = useLoad<Spender, { spent: Decimal; burn_per_hour: Decimal }>(
    route("spending", { limit: SPENDERS_SHOWN, recent: true }),
    LIVE_MS,
  );
  const { reply } = spending;
  return (
    <>
      <div class="figures">
        <Figure label="Spend this month" value={money(reply?.spent ?? null)} isProvisional>
          {reply &&
            say("Including tax, and growing by {amount} an hour", {
              amount: money(reply.burn_per_hour),
            })}
        </Figure>
        <AllocatedGpus now={now} />
        <Figure
          label="Unattributed this month"
          value={quantity(now.unattributed_card_time, "GPU-seconds", 1)}
        >
          {say("Also {tokens} tokens; {gpus} GPUs right now", {
            tokens: number(now.unattributed_tokens),
            gpus: number(now.cards_unattributed, 1),
          })}
        </Figure>
        <LastReconciliation />
      </div>
      <div class="beside">
        <Panel
          title={say("Needs attention")}
          hint={say("{reporting} of {nodes} nodes are reporting.", {
            reporting: number(now.reporting_nodes),
            nodes: number(now.nodes),
          })}
        >
          <Attention now={now} />
        </Panel>
        <Panel
          title={say("Top tenants by spend")}
          actions={<a href={linkTo(["tenants"])}>{say("Show all")}</a>}
        >
          <Loaded from={spending}>
            {({ data }) => (
              <Table
                rows={data}
                empty={say("There is no priced usage this month.")}
                columns={[
                  ["Tenant", (row) => <TenantName {...row} />, "wide"],
                  ["Current hourly spend", (row) => money(row.burn_per_hour), "number"],
                  ["This month", (row) => money(row.spent), "number"],
                ]}
              />
            )}
          </Loaded>
        </Panel>
      </div>
      <DailySpending />
      {now.nodes > 0 && <FleetMap />}
    </>
  );
}

export function OverviewView(): JSX.Element {
  const checklist = useLoad<Step>(route("checklist"), SLOWLY_MS);
  return (
    <>
      <Heading title={say("Overview")} />
      <LoadedRow from={useLoad<Overview>(route("overview", { limit: 1 }), LIVE_MS)}>
        {(now) => (
          <Loaded from={checklist}>
            {({ data }) => (
              <>
                <Checklist steps={data} onHold={now.held_documents} />
                {now.nodes + now.tenants + now.recent_refusals > 0 && <Business now={now} />}
              </>
            )}
          </Loaded>
        )}
      </LoadedRow>
    </>
  );
}
