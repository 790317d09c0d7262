import type { ComponentChildren, JSX } from "preact";
import { SLOWLY_MS } from "../api/load";
import type { Wallet } from "../api/rows";
import { minute, money, number } from "../base/format";
import { linkTo } from "../base/place";
import { Action } from "../parts/actions";
import { ChoiceFilter, chosen, Filters, SwitchFilter, TextFilter } from "../parts/filters";
import { labelFilter, LabelFilters } from "../parts/label_filters";
import { Badge, Heading, Panel, Tabs } from "../parts/layout";
import { tenantLink, TenantName } from "../parts/links";
import type { Bulk } from "../parts/selection";
import { LoadedRow } from "../parts/states";
import { List, type Column } from "../parts/table";
import { TENANT_TABS } from "../tenant/sections";
import { useWallet } from "../tenant/account_status";
import { say } from "../words/say";
import { AddTenant, EditTenant } from "./tenant_forms";

const COLUMNS: Column<Wallet>[] = [
  ["Tenant", (row) => <TenantName {...row} />, "wide", "tenant"],
  ["State", (row) => <Badge code={row.state} />],
  ["This month", (row) => money(row.spent), "number"],
  ["Current hourly spend", (row) => money(row.burn_per_hour), "number"],
  ["Prepaid balance", (row) => row.prepaid_balance && money(row.prepaid_balance), "number"],
  ["Hours left", (row) => row.hours_left && number(row.hours_left, 1), "number"],
  ["Due", (row) => money(row.due), "number"],
];

const isFrozen = (row: Wallet) => row.state === "frozen";

const bulkActions = (): Bulk<Wallet> => ({
  nameOf: (row) => row.tenant,
  actions: [
    {
      of: "tenants freeze",
      style: "danger",
      about: say(
        "Each tenant is notified, and may not run jobs until you unfreeze it. Metering continues.",
      ),
      givenFor: ({ tenant }) => ({ tenant }),
      appliesTo: (row) => !isFrozen(row),
    },
    {
      of: "tenants unfreeze",
      about: say("This ends the freeze of each tenant. Their findings do not change."),
      givenFor: ({ tenant }) => ({ tenant }),
      appliesTo: isFrozen,
    },
  ],
});

const CONDITIONS: Record<string, string | undefined> = {
  owing: "due>0",
  prepaid: "prepaid=yes",
  postpaid: "prepaid=no",
};

export function TenantsView(): JSX.Element {
  const condition = CONDITIONS[chosen("show").show ?? ""];
  return (
    <>
      <Heading title={say("Tenants")}>
        <Action
          of="tenants load"
          about={say(
            "The file needs the column tenant. It may also have name, email, timezone, tax_rate and prepaid.",
          )}
        />
        <AddTenant />
      </Heading>
      <Panel>
        <Filters>
          <TextFilter name="search" label="Name or ID" />
          <ChoiceFilter name="show" label="Show" choices={Object.keys(CONDITIONS)} />
          <LabelFilters scope={{ "of-tenants": true }} />
          <SwitchFilter name="troubled" label="Only suspended or warned tenants" />
        </Filters>
        <List
          of="wallets list"
          fileName="tenants"
          query={{ recent: true }}
          filter={{
            ...chosen("search", "troubled"),
            ...labelFilter(),
            where: condition ? [condition] : [],
          }}
          bulk={bulkActions()}
          columns={COLUMNS}
          pauseMs={SLOWLY_MS}
          empty="There are no tenants yet. A tenant appears when it first has usage."
        />
      </Panel>
    </>
  );
}

export function Unfreeze({ tenant }: { tenant: string }): JSX.Element {
  return (
    <Action
      of="tenants unfreeze"
      label="Unfreeze"
      style="primary"
      about={say("This ends the freeze of {tenant}. Its findings do not change.", { tenant })}
      given={{ tenant }}
      fields={[]}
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
      <EditTenant tenant={tenant} />
      <Action<{ url: string; expires: string }>
        of="login"
        label="Create a portal link"
        about={say(
          "The link logs one browser in as {tenant}, and replaces any other login in that browser.",
          {
            tenant,
          },
        )}
        given={{ tenant, url: new URL(".", location.href).href }}
        fields={["minutes", "project"]}
        result={({ url, expires }) => (
          <>
            <pre tabIndex={0}>{url}</pre>
            <p class="hint">
              {say("Expires")} {minute(expires)}
            </p>
          </>
        )}
      />
      {state === "frozen" ? (
        <Unfreeze tenant={tenant} />
      ) : (
        <Action
          of="tenants freeze"
          label="Freeze"
          style="danger"
          about={say(
            "{tenant} is notified, and may not run jobs until you unfreeze it. Metering continues.",
            { tenant },
          )}
          given={{ tenant }}
          fields={[]}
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
