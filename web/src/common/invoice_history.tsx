/** What has happened around a document: its payments, and the other documents of its month. */

import type { JSX } from "preact";
import { may, route } from "../api/declarations";
import { useLoad } from "../api/load";
import type { Invoice, WalletTransaction } from "../api/rows";
import { minute, money } from "../base/format";
import { Action } from "../parts/actions";
import { Badge, Panel } from "../parts/layout";
import { invoiceLink } from "../parts/links";
import { Loaded } from "../parts/states";
import { Table, type Column } from "../parts/table";
import { referenceOf, Reverse } from "./transactions";
import { say, term } from "../words/say";

export const causesOf = ({ cause }: Invoice): string | undefined =>
  cause
    ?.split(/[, ]+/)
    .map((code) => term(`cause.${code}`))
    .join("; ");

const DOCUMENT_COLUMNS: Column<Invoice>[] = [
  ["Number", (row) => <a href={invoiceLink(row)}>{row.number ?? say("No number yet")}</a>, "time"],
  ["Kind", (row) => term(row.kind)],
  ["Status", (row) => <Badge code={row.status} />],
  ["Cause", causesOf],
  ["Total", (row) => money(row.total), "number"],
];

export function OtherDocuments({ invoice }: { invoice: Invoice }): JSX.Element {
  const { tenant, period } = invoice;
  return (
    <Loaded from={useLoad<Invoice>(route("invoices list", { tenant, period }))}>
      {({ data }) => {
        const others = data.filter((each) => each.number !== invoice.number);
        return (
          others.length > 0 && (
            <Panel title={say("Other documents of this month")}>
              <Table rows={others} columns={DOCUMENT_COLUMNS} />
            </Panel>
          )
        );
      }}
    </Loaded>
  );
}

const PAYMENT_COLUMNS: Column<WalletTransaction>[] = [
  ["Time", (row) => minute(row.time), "time"],
  [
    "Kind",
    (row) => (
      <span>
        {term(row.kind)} <small>{row.number}</small>
      </span>
    ),
  ],
  ["Reference", referenceOf],
  ["Comment", (row) => row.note],
  ["Amount", (row) => money(row.amount), "number"],
];

export function Payments({ invoice }: { invoice: Invoice }): JSX.Element {
  const { tenant, number, due } = invoice;
  const payments = useLoad<WalletTransaction>(
    route("payments list", { tenant, where: `document=${number}` }),
  );
  const record = Number(due) > 0 && (
    <Action
      of="payments add"
      label="Record a payment"
      about={say("The amount due is {due}.", { due: money(due) })}
      given={{ number }}
      fields={["amount", "id", "time", "comment"]}
    />
  );
  return (
    <Panel title={say("Payments")} actions={record}>
      <Loaded from={payments}>
        {({ data }) => (
          <Table<WalletTransaction>
            rows={data}
            empty={say("Nothing has been paid on this document.")}
            columns={[
              ...PAYMENT_COLUMNS,
              may("payments add") && [
                "Actions",
                (row) => <Reverse transaction={row} among={data} />,
                "buttons",
              ],
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}
