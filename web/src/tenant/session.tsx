/** One session: what it cost, and the signed records behind that. */

import type { JSX } from "preact";
import { route } from "../api/declarations";
import { useLoad } from "../api/load";
import type { SessionCost, SignedRecord } from "../api/rows";
import { hours, minute, money, number, percent, time } from "../base/format";
import { chosenMonth, Filters, MonthFilter } from "../parts/filters";
import { Badge, Figure, Panel } from "../parts/layout";
import { Empty, Loaded } from "../parts/states";
import { List, type Column } from "../parts/table";
import { say, term } from "../words/say";
import type { SessionTotals } from "./sessions";

function Cost({ cost, isProvisional }: { cost: SessionCost; isProvisional: boolean }): JSX.Element {
  return (
    <div class="figures">
      <Figure label="Cost, including tax" value={money(cost.total)} isProvisional={isProvisional}>
        {say("{subtotal} plus {tax} tax", {
          subtotal: money(cost.subtotal),
          tax: money(cost.tax),
        })}
      </Figure>
      <Figure label="GPU-hours" value={hours(cost.card_time, 4)}>
        {cost.start && `${minute(cost.start)} – ${minute(cost.end)}`}
      </Figure>
      <Figure label="Idle" value={percent(cost.idle_share)}>
        {cost.idle_total === null
          ? say("No agent sampled this session")
          : say("The idle time cost {amount}, including tax", { amount: money(cost.idle_total) })}
      </Figure>
    </div>
  );
}

const EVIDENCE_COLUMNS: Column<SignedRecord>[] = [
  ["Start", (row) => time(row.start), "time"],
  ["End", (row) => time(row.end), "time"],
  [
    "Record",
    (row) => (
      <span>
        {term(row.kind)} <small>{row.device ?? row.model}</small>
      </span>
    ),
  ],
  ["GPUs", (row) => number(row.gpus), "number"],
  ["Memory, MiB", (row) => number(row.memory_mib), "number"],
  ["Busy", (row) => number(row.busy), "number"],
  ["SM active", (row) => number(row.sm_active), "number"],
  [
    "Signed by",
    (row) => (
      <span title={row.fingerprint}>
        {term(row.signer)} <small>#{row.batch}</small>
      </span>
    ),
  ],
  [
    "Signature",
    (row) => (
      <span>
        <Badge code={row.signature === "ok" ? "verified" : "wrong"} /> {row.flaw}
      </span>
    ),
  ],
];

export function SessionSection({
  tenant,
  session,
}: {
  tenant: string;
  session: string;
}): JSX.Element {
  const costs = useLoad<SessionCost, SessionTotals>(
    route("sessions list", { tenant, session, period: chosenMonth() }),
  );
  return (
    <>
      <div class="heading">
        <h2>{session}</h2>
        <Filters>
          <MonthFilter />
        </Filters>
      </div>
      <Loaded from={costs}>
        {({ data: [cost], period, provisional, sum_of_all_months: whole }) =>
          cost ? (
            <>
              {whole && (
                <p class="banner">
                  {say(
                    "This session also ran in other months, and cost {whole} in total. The figures below are for {period}.",
                    { whole: money(whole), period },
                  )}
                </p>
              )}
              <Cost cost={cost} isProvisional={provisional} />
            </>
          ) : (
            <Empty>{say("This session has no cost in {period}.", { period })}</Empty>
          )
        }
      </Loaded>
      <Panel
        title={say("Signed evidence")}
        hint={say(
          "The server has just checked these signatures. To check them yourself, download the invoice's proof.",
        )}
      >
        <List
          of="sessions evidence"
          query={{ tenant, session }}
          fileName={`evidence-${session}`}
          columns={EVIDENCE_COLUMNS}
          empty="There are no records."
        />
      </Panel>
    </>
  );
}
