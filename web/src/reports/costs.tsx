import type { JSX } from "preact";
import type { Decimal } from "../api/rows";
import { minute, money } from "../base/format";
import { Action } from "../parts/actions";
import { Heading, Panel } from "../parts/layout";
import { List } from "../parts/table";
import { say } from "../words/say";

interface GpuCost {
  sku: string;
  cost: Decimal;
  from: string | null;
}

export function CostsView(): JSX.Element {
  return (
    <>
      <Heading title={say("GPU costs")}>
        <Action of="gpu-costs load" />
        <Action of="gpu-costs load" label="Set a cost" style="primary" asRow="new" />
      </Heading>
      <Panel
        hint={say(
          "What one GPU costs you for an hour. Only the report of margin uses it, and tenants never see it.",
        )}
      >
        <List<GpuCost>
          of="gpu-costs list"
          columns={[
            ["SKU", (row) => row.sku],
            ["From", (row) => (row.from ? minute(row.from) : say("Always")), "time"],
            ["GPU cost", (row) => money(row.cost), "number"],
          ]}
          empty="No cost has been loaded."
        />
      </Panel>
    </>
  );
}
