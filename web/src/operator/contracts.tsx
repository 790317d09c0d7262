import type { JSX } from "preact";
import type { Decimal } from "../api/rows";
import { money, percent } from "../base/format";
import { Action } from "../parts/actions";
import { Badge, Heading, Panel } from "../parts/layout";
import { TenantName } from "../parts/links";
import { List, type Column } from "../parts/table";
import { say } from "../words/say";

interface Contract {
  tenant: string;
  from: string;
  plan: string | null;
  discount: Decimal | null;
  commitment: Decimal | null;
  status: string;
}

const COLUMNS: Column<Contract>[] = [
  ["Tenant", (row) => <TenantName tenant={row.tenant} />, "wide"],
  ["From", (row) => row.from, "time"],
  ["Plan", (row) => row.plan],
  ["Discount", (row) => row.discount && percent(row.discount), "number"],
  ["Monthly commitment", (row) => row.commitment && money(row.commitment), "number"],
  ["Status", (row) => <Badge code={row.status} />],
  [
    "Actions",
    ({ tenant, from, plan, discount, commitment }) => (
      <Action
        of="contracts load"
        label="Change"
        title={tenant}
        about={say(
          "With a later month, this adds a contract. With the same month, it replaces this one.",
        )}
        asRow="new"
        given={{ tenant }}
        values={{ from, plan, discount: discount && percent(discount), commitment }}
      />
    ),
    "buttons",
  ],
];

export function ContractsView(): JSX.Element {
  return (
    <>
      <Heading title={say("Contracts")}>
        <Action of="contracts load" />
        <Action of="contracts load" label="Add a contract" style="primary" asRow="new" />
      </Heading>
      <Panel
        hint={say(
          "A contract lasts until the tenant's next one. To end it, add one with no terms.",
        )}
      >
        <List
          of="contracts list"
          columns={COLUMNS}
          empty="There are no contracts, so every tenant pays the list prices."
        />
      </Panel>
    </>
  );
}
