import type { JSX } from "preact";
import { minute } from "../base/format";
import { Action } from "../parts/actions";
import { Heading, Panel } from "../parts/layout";
import { TenantName } from "../parts/links";
import { List, type Column } from "../parts/table";
import { say } from "../words/say";

interface Mapping {
  owner: string;
  tenant: string;
  cluster: string | null;
  from: string | null;
}

const COLUMNS: Column<Mapping>[] = [
  ["Owner", (row) => row.owner, "wide"],
  ["Tenant", (row) => <TenantName tenant={row.tenant} />],
  ["Cluster", (row) => row.cluster ?? say("All")],
  ["From", (row) => (row.from ? minute(row.from) : say("Always")), "time"],
  [
    "Actions",
    ({ owner, cluster, tenant, from }) => (
      <Action
        of="owners load"
        label="Change"
        title={owner}
        asRow="new"
        given={{ owner, cluster }}
        values={{ tenant, from }}
      />
    ),
    "buttons",
  ],
];

export function OwnersView(): JSX.Element {
  return (
    <>
      <Heading title={say("Owners")}>
        <Action of="owners load" />
        <Action of="owners load" label="Map an owner" style="primary" asRow="new" onlyAdds />
      </Heading>
      <Panel hint={say("An owner with no mapping is billed to the tenant of the same name.")}>
        <List of="owners list" columns={COLUMNS} empty="No owner is mapped yet." />
      </Panel>
    </>
  );
}
