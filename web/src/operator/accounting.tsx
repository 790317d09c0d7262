/** The pages beside the invoices: drafts, arrears, payments, adjustments, the ledger and exports. */

import type { JSX } from "preact";
import { route } from "../api/declarations";
import type { Decimal, Invoice } from "../api/rows";
import { minute, money, number } from "../base/format";
import { linkTo, linkWith } from "../base/place";
import { bulkPayments, invoiceColumns } from "../common/invoices";
import { Transactions } from "../common/transactions";
import { Action, Download } from "../parts/actions";
import {
  ChoiceFilter,
  chosen,
  chosenMonth,
  MonthFilter,
  Filters,
  recentMonths,
  SwitchFilter,
  TextFilter,
} from "../parts/filters";
import { LabelFilters, labelQuery, labelScope } from "../parts/label_filters";
import { Heading, Panel } from "../parts/layout";
import { TenantName } from "../parts/links";
import { csvName } from "../parts/list_tools";
import { Message } from "../parts/message";
import { List, type Column } from "../parts/table";
import { say, term } from "../words/say";

interface Adjustment {
  id: string;
  tenant: string;
  period: string;
  amount: Decimal;
  added: string;
  reason: string;
}

interface LedgerEntry {
  position: number;
  time: string;
  document: string;
  tenant: string;
  account: string;
  amount: Decimal;
}

interface LedgerBalance {
  account: string;
  tenant: string;
  balance: Decimal;
}

const TENANT: Column<{ tenant: string }> = ["Tenant", (row) => <TenantName tenant={row.tenant} />];
const ACCOUNT: Column<{ account: string }> = ["Account", (row) => row.account];
const AMOUNT: Column<{ amount: Decimal }> = ["Amount", (row) => money(row.amount), "number"];

const TenantFilter = () => <TextFilter name="tenant" label="Tenant ID" />;

/** The condition that a column has the value of the filter of the same name, if that is set. */
function whereChosen(name: string): string[] {
  const value = chosen(name)[name];
  return value ? [`${name}=${value}`] : [];
}

export function DraftsView(): JSX.Element {
  return (
    <>
      <Heading title={say("Drafts")} />
      <Panel hint={say("What each tenant would be billed if the month were closed now.")}>
        <Filters>
          <TenantFilter />
          <MonthFilter />
        </Filters>
        <List<Invoice>
          of="invoices drafts"
          fileName="drafts"
          query={{ period: chosenMonth() }}
          filter={chosen("tenant")}
          columns={[
            ["Tenant", (row) => <TenantName tenant={row.tenant} name={row.name} />, "wide"],
            [
              "Month",
              ({ period, tenant }) => (
                <a href={linkTo(["invoices", "draft"], { tenant, period })}>{period}</a>
              ),
              "time",
            ],
            ["Kind", (row) => term(row.kind)],
            [
              "Would go on hold because",
              (row) => row.reason && <Message text={row.reason} />,
              "wide",
            ],
            ["Subtotal", (row) => money(row.subtotal), "number"],
            ["Total", (row) => money(row.total), "number"],
          ]}
          empty="There is nothing to bill for this month."
        />
      </Panel>
    </>
  );
}

export function OverdueView(): JSX.Element {
  return (
    <>
      <Heading title={say("Overdue invoices")} />
      <Panel>
        <Filters>
          <TextFilter name="search" label="Number or tenant" />
        </Filters>
        <List<Invoice>
          of="invoices overdue"
          query={{ sort: "due_date" }}
          filter={chosen("search", "tenant")}
          columns={invoiceColumns(true)}
          bulk={bulkPayments()}
          empty="No invoice is overdue."
        />
      </Panel>
    </>
  );
}

const KINDS = ["payment", "top_up", "grant", "draw", "refund", "expiry"];

export function PaymentsView(): JSX.Element {
  return (
    <>
      <Heading title={say("Payments")}>
        <Action of="wallets top-up" />
        <Action of="payments add" style="primary" />
      </Heading>
      <Panel>
        <Filters>
          <TenantFilter />
          <ChoiceFilter name="period" label="Month" choices={recentMonths()} />
          <ChoiceFilter name="kind" label="Kind" choices={KINDS} />
        </Filters>
        <Transactions
          query={{
            "newest-first": true,
            ...chosen("tenant", "period"),
            where: whereChosen("kind"),
          }}
          withTenant
          isFiltered={Object.values(chosen("tenant", "period", "kind")).some(Boolean)}
        />
      </Panel>
    </>
  );
}

export function AdjustmentsView(): JSX.Element {
  return (
    <>
      <Heading title={say("Adjustments")}>
        <Action of="adjustments add" style="primary" values={chosen("tenant", "period")} />
      </Heading>
      <Panel>
        <Filters>
          <TenantFilter />
          <ChoiceFilter name="period" label="Month" choices={recentMonths()} />
        </Filters>
        <List<Adjustment>
          of="adjustments list"
          query={{ sort: "-added" }}
          filter={{ ...chosen("tenant"), where: whereChosen("period") }}
          columns={[
            ["Time", (row) => minute(row.added), "time"],
            TENANT,
            ["Month", (row) => row.period, "time"],
            ["Reason", (row) => row.reason, "wide"],
            ["Reference", (row) => row.id],
            AMOUNT,
          ]}
          empty="No one-off charge or credit has been added."
        />
      </Panel>
    </>
  );
}

export function LedgerView(): JSX.Element {
  return (
    <>
      <Heading title={say("Ledger")} />
      <Panel hint={say("Debits are positive, and credits are negative.")}>
        <Filters>
          <TenantFilter />
          <ChoiceFilter name="period" label="Month" choices={recentMonths()} />
        </Filters>
        <List<LedgerEntry>
          of="ledger list"
          query={{ "newest-first": true }}
          filter={chosen("tenant", "period")}
          columns={[
            ["Entry", (row) => number(row.position), "time"],
            ["Time", (row) => minute(row.time), "time"],
            [
              "Document",
              ({ document }) => (
                <a href={linkWith({ where: `document=${document}`, after: null })}>{document}</a>
              ),
              "time",
            ],
            TENANT,
            ACCOUNT,
            AMOUNT,
          ]}
          empty="The ledger is empty until an invoice is issued or money is received."
        />
      </Panel>
    </>
  );
}

export function LedgerBalancesView(): JSX.Element {
  return (
    <>
      <Heading title={say("Ledger balances")} />
      <Panel hint={say("Debits are positive, and credits are negative.")}>
        <Filters>
          <TenantFilter />
        </Filters>
        <List<LedgerBalance>
          of="ledger balances"
          filter={chosen("tenant")}
          columns={[
            [
              "Account",
              ({ account, tenant }) => (
                <a href={linkTo(["ledger"], { tenant, where: `account=${account}` })}>{account}</a>
              ),
            ],
            TENANT,
            ["Balance", (row) => money(row.balance), "number"],
          ]}
          empty="The ledger is empty until an invoice is issued or money is received."
        />
      </Panel>
    </>
  );
}

export function ExportsView(): JSX.Element {
  const focus = { ...chosen("period", "tenant", "grants"), ...labelQuery() };
  return (
    <>
      <Heading title={say("Exports")} />
      <Panel title="FOCUS 1.2">
        <p>{say("Issued invoices and corrections, as CSV for FinOps tools.")}</p>
        <Filters>
          <ChoiceFilter name="period" label="Month" choices={recentMonths()} />
          <TenantFilter />
          <LabelFilters scope={labelScope()} canGroup />
          <SwitchFilter name="grants" label="Subtract what grants paid" />
          <Download
            label="Export"
            url={route("export focus", focus)}
            fileName={csvName("focus", focus)}
          />
        </Filters>
      </Panel>
      <Panel title={say("Journal")}>
        <div class="filters">
          <p>{say("The whole ledger, as a plain-text journal that hledger reads.")}</p>
          <Download
            label="Export"
            url={route("export journal")}
            fileName={csvName("ledger", {}).replace(/csv$/, "journal")}
          />
        </div>
      </Panel>
    </>
  );
}
