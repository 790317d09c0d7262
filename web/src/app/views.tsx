/** Which view each URL shows. */

import type { JSX } from "preact";
import { may } from "../api/declarations";
import { linkTo } from "../base/place";
import { InboxView } from "../common/inbox";
import { InvoiceView } from "../common/invoice";
import { InvoicesView } from "../common/invoices";
import {
  AdjustmentsView,
  DraftsView,
  ExportsView,
  LedgerBalancesView,
  LedgerView,
  OverdueView,
  PaymentsView,
} from "../operator/accounting";
import { AuditView } from "../operator/audit";
import { BaselinesView, BurstsView } from "../operator/baselines";
import { ChangesView } from "../operator/changes";
import { ChannelsView, HooksView, OutboxView } from "../operator/channels";
import { ContractsView } from "../operator/contracts";
import { CredentialsView } from "../operator/credentials";
import { ConflictsView, CountersView, MismatchesView } from "../operator/cross_checks";
import { FindingView } from "../operator/finding";
import { FindingsView } from "../operator/findings";
import { GapsView } from "../operator/gaps";
import { ImportsView } from "../operator/imports";
import { LateDataView } from "../operator/late_data";
import { AllocationsView, LeasesView } from "../operator/leases";
import { MaintenanceView } from "../operator/maintenance";
import { AliasesView, MetersView } from "../operator/meters";
import { NodesView, NodeView } from "../operator/nodes";
import { OverviewView } from "../operator/overview";
import { OwnersView } from "../operator/owners";
import { PricesView } from "../operator/prices";
import { ReconciliationsView, ReconciliationView } from "../operator/reconciliations";
import { RefusalsView } from "../operator/refusals";
import { RulesView } from "../operator/rules";
import { SettingsView } from "../operator/settings";
import { BatchesView, SigningKeysView } from "../operator/signing_keys";
import { TenantsView, TenantView } from "../operator/tenants";
import { Heading, Tabs } from "../parts/layout";
import { Empty } from "../parts/states";
import { LiabilityView, ReceivablesView, RevenueView } from "../reports/books";
import { CostsView } from "../reports/costs";
import { IdleView, MarginView, UtilisationView } from "../reports/fleet";
import { TENANT_TABS, tenantSection } from "../tenant/sections";
import { say, type Phrase } from "../words/say";

type Page = [
  segment: string,
  label: Phrase,
  list: () => JSX.Element,
  one?: (props: { id: string }) => JSX.Element,
];

/** The menu names the first page of each group, and the group's pages are tabs. */
// prettier-ignore
const GROUPS: [Page, ...Page[]][] = [
  [["", "Overview", OverviewView]],
  [
    ["tenants", "Tenants", TenantsView],
    ["owners", "Owners", OwnersView],
  ],
  [
    ["imports", "Imports", ImportsView],
    ["leases", "Leases", LeasesView],
    ["allocations", "Allocations", AllocationsView],
    ["late-data", "Late data", LateDataView],
    ["refusals", "Refused events", RefusalsView],
    ["conflicts", "Conflicts", ConflictsView],
  ],
  [
    ["nodes", "Nodes", NodesView, NodeView],
    ["gaps", "Gaps", GapsView],
    ["batches", "Batches", BatchesView],
    ["signing-keys", "Signing keys", SigningKeysView],
  ],
  [
    ["findings", "Review queue", FindingsView, FindingView],
    ["rules", "Rules", RulesView],
    ["bursts", "Planned bursts", BurstsView],
    ["baselines", "Baselines", BaselinesView],
  ],
  [
    ["invoices", "Invoices", InvoicesView, InvoiceView],
    ["drafts", "Drafts", DraftsView],
    ["overdue", "Overdue", OverdueView],
    ["payments", "Payments", PaymentsView],
    ["adjustments", "Adjustments", AdjustmentsView],
    ["ledger", "Ledger", LedgerView],
    ["ledger-balances", "Ledger balances", LedgerBalancesView],
    ["exports", "Exports", ExportsView],
  ],
  [
    ["revenue", "Revenue", RevenueView],
    ["receivables", "Receivables", ReceivablesView],
    ["liability", "Wallet liability", LiabilityView],
    ["utilisation", "Utilisation", UtilisationView],
    ["idle", "Idle cost", IdleView],
    ["margin", "Margin", MarginView],
    ["costs", "GPU costs", CostsView],
  ],
  [
    ["prices", "Prices", PricesView],
    ["contracts", "Contracts", ContractsView],
    ["aliases", "Aliases", AliasesView],
    ["meters", "Meters", MetersView],
  ],
  [
    ["reconciliations", "Reconciliations", ReconciliationsView, ReconciliationView],
    ["mismatches", "Mismatches", MismatchesView],
    ["counters", "Token counters", CountersView],
  ],
  [
    ["changes", "Changes", ChangesView],
    ["audit", "Audit log", AuditView],
  ],
  [
    ["settings", "Settings", SettingsView],
    ["credentials", "Credentials", CredentialsView],
    ["hooks", "Hooks", HooksView],
    ["channels", "Channels", ChannelsView],
    ["outbox", "Outbox", OutboxView],
    ["maintenance", "Maintenance", MaintenanceView],
  ],
  [["inbox", "Inbox", InboxView]],
];

/** The groups whose name in the menu is not that of their first page. */
const MENU_LABELS: Record<string, Phrase | undefined> = { revenue: "Reports" };

export const CONSOLE_MENU = GROUPS.map(([[segment, label]]): [segment: string, label: Phrase] => [
  segment,
  MENU_LABELS[segment] ?? label,
]);

const groupOf = (segment: string) => GROUPS.find((group) => group.some(([own]) => own === segment));

/** The segment of the menu item to which a page belongs. */
export const menuSegmentOf = (segment: string): string => groupOf(segment)?.[0][0] ?? segment;

const PORTAL_PAGES: typeof TENANT_TABS = [...TENANT_TABS, ["inbox", "Inbox", "inbox list"]];

/** A login that is limited to a project lacks the pages about the whole account. */
export const portalMenu = (): typeof TENANT_TABS =>
  PORTAL_PAGES.filter(([, , command]) => may(command));

function consoleView([first = "", id, ...rest]: string[]): JSX.Element | undefined {
  if (first === "tenants" && id) {
    const section = tenantSection(id, rest);
    return (
      section && (
        <TenantView tenant={id} tab={rest[0] ?? ""}>
          {section}
        </TenantView>
      )
    );
  }
  const group = groupOf(first) ?? [];
  const [, , List, One] = group.find(([segment]) => segment === first) ?? [];
  if (rest.length > 0 || !List) return undefined;
  if (id) return One && <One id={id} />;
  return (
    <>
      {group.length > 1 && (
        <Tabs
          of={group.map(([segment, label]) => [linkTo([segment]), label])}
          current={linkTo([first])}
        />
      )}
      <List />
    </>
  );
}

function portalView(segments: string[], tenant: string): JSX.Element | undefined {
  const [first = "", id] = segments;
  const tab = portalMenu().find(([segment]) => segment === first);
  if (!tab) return undefined;
  if (first === "inbox") return <InboxView />;
  if (first === "invoices" && id) return <InvoiceView id={id} />;
  const section = tenantSection(tenant, segments);
  return (
    section && (
      <>
        <Heading title={say(tab[1])} />
        {section}
      </>
    )
  );
}

export function viewAt(segments: string[], tenant: string | null): JSX.Element {
  const path = segments[0] === "login" ? [] : segments;
  return (
    (tenant ? portalView(path, tenant) : consoleView(path)) ?? (
      <>
        <Heading title={say("Not found")} />
        <Empty>{say("There is no such page.")}</Empty>
      </>
    )
  );
}
