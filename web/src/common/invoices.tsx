import type { JSX } from "preact";
import type { Invoice } from "../api/rows";
import { money, sumOf, time } from "../base/format";
import { linkTo, type Query } from "../base/place";
import { Action } from "../parts/actions";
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
import type { Bulk } from "../parts/selection";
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

/** Offers the months that have ended on the viewer's clock. The latest is chosen only once it has
 * ended in every time zone, and so for every tenant. */
function CloseMonth(): JSX.Element {
  const months = recentMonths().filter((month) => month < time(Date.now()).slice(0, 7));
  const westmost = new Date(Date.now() - 12 * 3_600_000).toISOString().slice(0, 7);
  const [latest = westmost] = months;
  return (
    <Action
      of="close"
      label="Close a month"
      style="primary"
      about={say(
        "This recounts the month, and issues every tenant's invoice. An issued invoice never changes.",
      )}
      values={{ period: latest < westmost ? latest : undefined }}
      fields={[{ name: "period", choices: months }]}
    />
  );
}

/** Each payment is the amount that the page showed as due. Sending the form again repeats
 * its ids, and so adds nothing. */
export const bulkPayments = (): Bulk<Invoice> => ({
  nameOf: (row) => row.number ?? "",
  actions: [
    {
      of: "payments add",
      label: "Record as paid",
      about: say("This records a payment of all that is due on each invoice."),
      fields: ["time", "comment"],
      givenFor: ({ number, due }) => ({ number, amount: due, id: `${number} ${time(Date.now())}` }),
      summaryOf: (rows) =>
        say("{list}. In all: {sum}.", {
          list: rows.map(({ number, due }) => `${number} (${money(due)})`).join(", "),
          sum: money(sumOf(rows.flatMap(({ due }) => due ?? []))),
        }),
      appliesTo: (row) => Number(row.due) > 0,
    },
  ],
});

const SHOWN: Record<string, Query | undefined> = {
  unpaid: { where: ["due>0"] },
  overdue: { overdue: true },
  paid: { where: ["status=paid"] },
  void: { where: ["status=void"] },
};

export function InvoicesView(): JSX.Element {
  const shown = SHOWN[chosen("show").show ?? ""];
  return (
    <>
      <Heading title={say("Invoices")}>
        <CloseMonth />
      </Heading>
      <Panel>
        <Filters>
          <TextFilter name="search" label="Number or tenant" />
          <TextFilter name="tenant" label="Tenant ID" />
          <ChoiceFilter name="period" label="Month" choices={recentMonths()} />
          <ChoiceFilter name="show" label="Show" choices={Object.keys(SHOWN)} />
          <SwitchFilter name="held" label="Only on hold" />
        </Filters>
        <List
          of="invoices list"
          query={{ "newest-first": true }}
          filter={{ ...chosen("search", "tenant", "period", "held"), ...shown }}
          columns={invoiceColumns(true)}
          bulk={bulkPayments()}
          empty="No month has been closed yet."
        />
      </Panel>
    </>
  );
}

export function TenantInvoices({ tenant }: { tenant: string }): JSX.Element {
  const actions = (
    <a class="button" href={linkTo(["invoices", "draft"], { tenant })}>
      {say("This month's draft")}
    </a>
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
