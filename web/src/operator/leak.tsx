/** What a surge's page shows of its API key, its cost and its credit. */

import type { JSX } from "preact";
import { route } from "../api/declarations";
import { SLOWLY_MS, useLoad } from "../api/load";
import type { Decimal, Finding } from "../api/rows";
import { money } from "../base/format";
import { Action } from "../parts/actions";
import { Panel } from "../parts/layout";
import { Loaded } from "../parts/states";
import { Table } from "../parts/table";
import { UnfreezeKey } from "../tenant/limits";
import { say } from "../words/say";

interface LeakMonth {
  period: string;
  cost: Decimal;
  usual: Decimal;
  leaked: Decimal;
  credited: Decimal;
}

export function FrozenKey(props: { tenant: string; apiKey: string }): JSX.Element | null {
  const { tenant, apiKey } = props;
  const url = route("api-keys list", { tenant, where: [`api_key=${apiKey}`] });
  if (useLoad<{ state: string }>(url, SLOWLY_MS).reply?.data[0]?.state !== "frozen") return null;
  return (
    <div class="banner bad">
      <p class="unbroken">{say("The API key {key} is frozen.", { key: apiKey })}</p>
      <UnfreezeKey tenant={tenant} apiKey={apiKey} />
    </div>
  );
}

export function LeakCostPanel({ finding }: { finding: Finding }): JSX.Element {
  const cost = useLoad<LeakMonth>(route("findings cost", { id: finding.id }), SLOWLY_MS);
  const isCredited = cost.reply?.data.some((month) => Number(month.credited) > 0);
  return (
    <Panel
      title={say("Cost of the surge")}
      hint={say("Once you have confirmed the leak, you can credit the tenant for it.")}
      actions={
        (finding.state === "confirmed" || isCredited) && (
          <Action
            of="findings credit"
            style="primary"
            about={say(
              "Leave both figures empty to credit all spending above the usual. This replaces any earlier credit for this leak.",
            )}
            given={{ id: finding.id }}
          />
        )
      }
    >
      <Loaded from={cost}>
        {({ data }) => (
          <Table
            rows={data}
            columns={[
              ["Month", (row) => row.period],
              ["Cost", (row) => money(row.cost), "number"],
              ["Usual spending", (row) => money(row.usual), "number"],
              ["Above the usual", (row) => money(row.leaked), "number"],
              ["Credited", (row) => money(row.credited), "number"],
            ]}
            empty={say("The surge has cost nothing.")}
          />
        )}
      </Loaded>
    </Panel>
  );
}
