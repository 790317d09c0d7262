import type { JSX } from "preact";
import { route } from "../api/declarations";
import type { Invoice } from "../api/rows";
import { money } from "../base/format";
import { linkTo } from "../base/place";
import { Action, Download } from "../parts/actions";
import {
  ChoiceFilter,
  chosen,
  Filters,
  recentMonths,
  SwitchFilter,
  TextFilter,
} from "../parts/filters";
import { Badge, Heading, Panel } from "../parts/layout";
import { invoiceLink, TenantName } from "../parts/links";
import { List, type Column } from "../parts/table";
import { say, term } from "../words/say";

export const invoiceColumns = (hasTenant: boolean): (Column<Invoice> | false)[] => [
  ["Number", (row) => <a href={invoiceLink(row)}>{row.number ?? say("No number yet")}</a>, "time"],
  hasTenant && ["Tenant", (row) => <TenantName tenant={row.tenant} name={row.name} />],
  ["Month", (row) => row.period, "time"],
  ["Kind", (row) => term(row.kind)],
  ["Status", (row) => <Badge code={row.status} />],
  ["Due by", (row) => row.due_date, "time"],
  ["Due", (row) => money(row.due), "number"],
  ["Total", (row) => money(row.total), "number"],
];

function CloseMonth(): JSX.Element {
  const months = recentMonths().slice(1);
  return (
    <Action
      of="close"
      label="Close a month"
      style="primary"
      about={say(
        "This recounts the month, and issues every tenant's invoice. An issued invoice never changes.",
      )}
      fields={[{ name: "period", choices: months }]}
    />
  );
}

export function InvoicesView(): JSX.Element {
  const filter = chosen("search", "period", "held");
  return (
    <>
      <Heading title={say("Invoices")}>
        <CloseMonth />
      </Heading>
      <Panel>
        <Filters>
          <TextFilter name="search" label="Number or tenant" />
          <ChoiceFilter name="period" label="Month" choices={recentMonths()} />
          <SwitchFilter name="held" label="Only on hold" />
          <Download
            label="CSV"
            url={route("invoices list", { ...filter, format: "csv" })}
            fileName="invoices.csv"
          />
        </Filters>
        <List
          of="invoices list"
          query={{ "newest-first": true }}
          filter={filter}
          columns={invoiceColumns(true)}
          empty="No month has been closed yet."
        />
      </Panel>
    </>
  );
}

export function TenantInvoices({ tenant }: { tenant: string }): JSX.Element {
  const actions = (
    <>
      <a class="button" href={linkTo(["invoices", "draft"], { tenant })}>
        {say("This month's draft")}
      </a>
      <Download
        label="CSV"
        url={route("invoices list", { tenant, format: "csv" })}
        fileName={`invoices-${tenant}.csv`}
      />
    </>
  );
  return (
    <Panel actions={actions}>
      <List
        of="invoices list"
        query={{ tenant, "newest-first": true }}
        columns={invoiceColumns(false)}
        empty="No month has been closed yet."
      />
    </Panel>
  );
}
