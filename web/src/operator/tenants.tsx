import type { ComponentChildren, JSX } from "preact";
import { SLOWLY_MS } from "../api/load";
import type { Wallet } from "../api/rows";
import { minute, money, number } from "../base/format";
import { linkTo } from "../base/place";
import { Action, REASON } from "../parts/actions";
import { chosen, Filters, SwitchFilter, TextFilter } from "../parts/filters";
import { Badge, Heading, Panel, Tabs } from "../parts/layout";
import { tenantLink, TenantName } from "../parts/links";
import { LoadedRow } from "../parts/states";
import { List, type Column } from "../parts/table";
import { TENANT_TABS } from "../tenant/sections";
import { useWallet } from "../tenant/standing";
import { say } from "../words/say";

const COLUMNS: Column<Wallet>[] = [
  ["Tenant", (row) => <TenantName {...row} />, "wide"],
  ["State", (row) => <Badge code={row.state} />],
  ["This month", (row) => money(row.spent), "number"],
  ["Per hour now", (row) => money(row.burn_per_hour), "number"],
  ["Prepaid balance", (row) => row.prepaid === "yes" && money(row.balance), "number"],
  ["Hours left", (row) => row.hours_left && number(row.hours_left, 1), "number"],
  ["Due", (row) => money(row.due), "number"],
];

export function TenantsView(): JSX.Element {
  return (
    <>
      <Heading title={say("Tenants")}>
        <Action
          label="Load a file"
          about={say(
            "A table with the column tenant, and optionally name, email, timezone, tax_rate and prepaid.",
          )}
          to={["tenants"]}
          fields={[{ name: "file", label: "CSV file", type: "file", isRequired: true }, REASON]}
        />
      </Heading>
      <Panel>
        <Filters>
          <TextFilter name="search" label="Name or id" />
          <SwitchFilter name="troubled" label="Only those that are suspended or warned" />
        </Filters>
        <List
          from={["wallets"]}
          filter={chosen("search", "troubled")}
          columns={COLUMNS}
          pauseMs={SLOWLY_MS}
          empty="There are no tenants yet. One appears with its first usage."
        />
      </Panel>
    </>
  );
}

export function Unfreeze({ tenant }: { tenant: string }): JSX.Element {
  return (
    <Action
      label="Unfreeze"
      style="primary"
      about={say("{tenant} may run again. Its findings stay as they are.", { tenant })}
      to={["tenants", tenant, "unfreeze"]}
      fields={[REASON]}
    />
  );
}

function TenantActions({ wallet: { tenant, state } }: { wallet: Wallet }): JSX.Element {
  return (
    <>
      <a class="button" href={linkTo(["findings"], { tenant, all: true })}>
        {say("Findings")}
      </a>
      <a class="button" href={linkTo(["audit"], { tenant })}>
        {say("Audit log")}
      </a>
      <Action<{ url: string; expires: string }>
        label="Make a portal link"
        about={say("It logs one browser in as {tenant}, in place of any other login there.", {
          tenant,
        })}
        to={["links"]}
        query={{ tenant, url: new URL(".", location.href).href }}
        fields={[
          {
            name: "minutes",
            label: "Minutes in which it can be opened",
            value: "10",
            isRequired: true,
          },
          REASON,
        ]}
        result={({ url, expires }) => (
          <>
            <pre tabIndex={0}>{url}</pre>
            <p class="note">
              {say("Expires")} {minute(expires)}
            </p>
          </>
        )}
      />
      {state === "frozen" ? (
        <Unfreeze tenant={tenant} />
      ) : (
        <Action
          label="Freeze"
          style="danger"
          about={say(
            "{tenant} may not run until it is unfrozen, and is told so. Metering goes on.",
            { tenant },
          )}
          to={["tenants", tenant, "freeze"]}
          fields={[REASON]}
        />
      )}
    </>
  );
}

export function TenantView(props: {
  tenant: string;
  tab: string;
  children: ComponentChildren;
}): JSX.Element {
  const { tenant } = props;
  const wallet = useWallet(tenant, SLOWLY_MS);
  return (
    <>
      <LoadedRow from={wallet}>
        {(found) => (
          <Heading
            title={found.name ?? tenant}
            above={[linkTo(["tenants"]), say("Tenants")]}
            badges={
              <>
                {found.name && <small>{tenant}</small>} <Badge code={found.state} />
              </>
            }
          >
            <TenantActions wallet={found} />
          </Heading>
        )}
      </LoadedRow>
      {wallet.reply && (
        <>
          <Tabs
            of={TENANT_TABS.map(([segment, label]) => [tenantLink(tenant, [segment]), label])}
            current={tenantLink(tenant, [props.tab])}
          />
          {props.children}
        </>
      )}
    </>
  );
}
