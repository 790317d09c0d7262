import type { JSX } from "preact";
import { get, type Rows } from "../api/client";
import { may, route } from "../api/declarations";
import type { Decimal } from "../api/rows";
import { minute, rate } from "../base/format";
import { openForm } from "../forms/form";
import { Action } from "../parts/actions";
import { Heading, Panel } from "../parts/layout";
import { TenantName } from "../parts/links";
import { announceFailure } from "../parts/outcome";
import { List, type Column } from "../parts/table";
import { say } from "../words/say";
import { splitForm } from "./split_form";

interface Mapping {
  owner: string;
  tenant: string;
  cluster: string | null;
  from: string | null;
  share: Decimal | null;
}

/** A share has at most four decimals of a percent. */
const percentOf = ({ share }: Mapping) =>
  share === null ? undefined : String(Number((Number(share) * 100).toFixed(4)));

/** A load replaces a whole split, so the form starts with all of its tenants. */
async function change(row: Mapping): Promise<void> {
  const { owner, cluster, tenant, from } = row;
  const { data } = await get<Rows<Mapping>>(route("owners list", { where: `owner=${owner}` }));
  const others = data.filter(
    (other) => other.cluster === cluster && other.from === from && other.tenant !== tenant,
  );
  openForm.set({
    ...splitForm(others.map((other) => ({ tenant: other.tenant, share: percentOf(other) }))),
    of: "owners load",
    label: "Change",
    title: owner,
    given: { owner, cluster },
    values: { tenant, from, share: percentOf(row) },
  });
}

const COLUMNS: Column<Mapping>[] = [
  ["Owner", (row) => row.owner, "wide"],
  ["Tenant", (row) => <TenantName tenant={row.tenant} />],
  ["Share", (row) => rate(row.share ?? "1"), "number"],
  ["Cluster", (row) => row.cluster ?? say("All")],
  ["From", (row) => (row.from ? minute(row.from) : say("Always")), "time"],
  [
    "Actions",
    (row) =>
      may("owners load") && (
        <button onClick={() => void change(row).catch(announceFailure)}>{say("Change")}</button>
      ),
    "buttons",
  ],
];

export function OwnersView(): JSX.Element {
  return (
    <>
      <Heading title={say("Owners")}>
        <Action of="owners load" />
        <Action of="owners load" label="Map an owner" style="primary" {...splitForm()} onlyAdds />
      </Heading>
      <Panel hint={say("An owner with no mapping is billed to the tenant of the same name.")}>
        <List of="owners list" columns={COLUMNS} empty="No owner is mapped yet." />
      </Panel>
    </>
  );
}
