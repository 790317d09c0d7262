import type { JSX } from "preact";
import { route } from "../api/client";
import { LIVE_MS, SLOWLY_MS, useLoad } from "../api/load";
import type { Decimal, Overview, Reconciliation, Spender } from "../api/rows";
import { minute, money, number, quantity, UNKNOWN } from "../base/format";
import { linkTo } from "../base/place";
import { Badge, Figure, Heading, Panel } from "../parts/layout";
import { TenantName } from "../parts/links";
import { Empty, Loaded, LoadedRow } from "../parts/states";
import { Table } from "../parts/table";
import { say, type Phrase } from "../words/say";
import { FirstNode } from "./enrolment";
import { verdictOf } from "./reconciliations";

const SPENDERS_SHOWN = 8;

function Cards({ now }: { now: Overview }): JSX.Element {
  const parts: [style: string, label: Phrase, cards: Decimal][] = [
    ["busy", "Busy", now.cards_busy],
    ["idle", "Idle", now.cards_idle],
    ["unwatched", "No readings", now.cards_unwatched],
  ];
  return (
    <Figure label="Cards held" value={number(now.cards_held, 1)}>
      <div class="split" aria-hidden="true">
        {parts.map(([style, , cards]) => (
          <span key={style} class={style} style={{ flexGrow: cards }} />
        ))}
      </div>
      {parts.map(([style, label, cards]) => (
        <span key={style} class={`key ${style}`}>
          {say(label)} {number(cards, 1)}
        </span>
      ))}
    </Figure>
  );
}

function LastReconciliation(): JSX.Element {
  const url = route(["reconciliations"], { "newest-first": true, limit: 1 });
  const { reply, problem } = useLoad<Reconciliation>(url, SLOWLY_MS);
  const last = reply?.data[0];
  return (
    <Figure
      label="Last reconciliation"
      value={last ? minute(last.time).slice("2026-".length) : UNKNOWN}
    >
      {last ? (
        <>
          <Badge code={verdictOf(last)} />{" "}
          <a href={linkTo(["reconciliations", last.id])}>
            {say("{count} sums compared", { count: number(last.compared) })}
          </a>
        </>
      ) : (
        (problem?.message ?? say(reply ? "None has run yet." : "Loading…"))
      )}
    </Figure>
  );
}

function Attention({ now }: { now: Overview }): JSX.Element {
  const items: [count: number, tone: string, label: Phrase, href?: string][] = [
    [now.high_findings, "bad", "High findings", linkTo(["findings"], { severity: "high" })],
    [
      now.suspended_tenants,
      "bad",
      "Tenants that may not run",
      linkTo(["tenants"], { troubled: true }),
    ],
    [now.troubled_nodes, "bad", "Nodes in trouble", linkTo(["nodes"], { troubled: true })],
    [
      now.medium_findings,
      "warning",
      "Medium findings",
      linkTo(["findings"], { severity: "medium" }),
    ],
    [
      now.held_documents,
      "warning",
      "Invoices and notes that are held",
      linkTo(["invoices"], { held: true }),
    ],
    [now.low_findings, "plain", "Low findings", linkTo(["findings"], { severity: "low" })],
    [
      now.overdue_batches,
      "plain",
      "Late batches, waiting for a reconciliation",
      linkTo(["reconciliations"]),
    ],
    [now.waiting_messages, "plain", "Messages that are not delivered yet"],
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

function Fleet({ now }: { now: Overview }): JSX.Element {
  const spending = useLoad<Spender, { spent: Decimal; burn_per_hour: Decimal }>(
    route(["spending"], { limit: SPENDERS_SHOWN }),
    LIVE_MS,
  );
  const { reply } = spending;
  return (
    <>
      <div class="figures">
        <Figure label="Spend this month" value={money(reply?.spent ?? null)} isProvisional>
          {reply &&
            say("With tax, and growing by {amount} an hour", {
              amount: money(reply.burn_per_hour),
            })}
        </Figure>
        <Cards now={now} />
        <Figure
          label="Unattributed this month"
          value={quantity(now.unattributed_card_time, "GPU-seconds", 1)}
        >
          {say("{tokens} tokens; {cards} cards now", {
            tokens: number(now.unattributed_tokens),
            cards: number(now.cards_unattributed, 1),
          })}
        </Figure>
        <LastReconciliation />
      </div>
      <div class="beside">
        <Panel
          title={say("Needs attention")}
          note={say("{reporting} of {nodes} nodes are reporting.", {
            reporting: number(now.reporting_nodes),
            nodes: number(now.nodes),
          })}
        >
          <Attention now={now} />
        </Panel>
        <Panel
          title={say("Who spends the most")}
          actions={<a href={linkTo(["tenants"])}>{say("Show all")}</a>}
        >
          <Loaded from={spending}>
            {({ data }) => (
              <Table
                rows={data}
                empty={say("Nothing with a price has been used this month.")}
                columns={[
                  ["Tenant", (row) => <TenantName {...row} />, "wide"],
                  ["Per hour now", (row) => money(row.burn_per_hour), "number"],
                  ["This month", (row) => money(row.spent), "number"],
                ]}
              />
            )}
          </Loaded>
        </Panel>
      </div>
    </>
  );
}

export function OverviewView(): JSX.Element {
  return (
    <>
      <Heading title={say("Overview")} />
      <LoadedRow from={useLoad<Overview>(route(["overview"], { limit: 1 }), LIVE_MS)}>
        {(now) => (now.nodes === 0 && now.tenants === 0 ? <FirstNode /> : <Fleet now={now} />)}
      </LoadedRow>
    </>
  );
}
