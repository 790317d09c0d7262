/** Lists of wallet transactions, and their reversal. */

import type { JSX } from "preact";
import type { WalletTransaction } from "../api/rows";
import { minute, money } from "../base/format";
import { linkTo, type Query } from "../base/place";
import { isAdmin } from "../base/viewer";
import { Action } from "../parts/actions";
import { TenantName } from "../parts/links";
import { Paged, Table, type Column } from "../parts/table";
import { say, term } from "../words/say";

/** A reversal's id is this and the reversed transaction's number, so a second press adds nothing. */
const REVERSAL = "reversal of ";

export function Reverse({
  transaction,
  among,
}: {
  transaction: WalletTransaction;
  among: WalletTransaction[];
}): JSX.Element | null {
  const { kind, tenant, document, amount } = transaction;
  if (!["payment", "top_up"].includes(kind) || Number(amount) <= 0) return null;
  const id = REVERSAL + transaction.number;
  if (among.some((other) => other.id === id)) return <small>{say("Reversed")}</small>;
  return (
    <Action
      of={document ? "payments add" : "wallets top-up"}
      label="Reverse"
      style="danger"
      about={say(
        "This records {amount} as taken back, and both entries stay in the list. Record the right amount afterwards, with a new reference.",
        { amount: money(amount) },
      )}
      given={{
        ...(document ? { number: document } : { tenant }),
        amount: `-${amount}`,
        id,
      }}
      fields={["time", "comment"]}
    />
  );
}

export const referenceOf = (row: WalletTransaction): string | null =>
  row.id?.startsWith(REVERSAL)
    ? say("Reversal of {number}", { number: row.id.slice(REVERSAL.length) })
    : row.id;

const COLUMNS: Column<WalletTransaction>[] = [
  [
    "Kind",
    (row) => (
      <span>
        {term(row.kind)} <small>{row.number}</small>
      </span>
    ),
  ],
  [
    "Invoice",
    (row) => row.document && <a href={linkTo(["invoices", row.document])}>{row.document}</a>,
  ],
  ["Reference", referenceOf],
  ["Starts", (row) => row.starts && minute(row.starts), "time"],
  ["Expires", (row) => row.expires && minute(row.expires), "time"],
  ["Comment", (row) => row.note],
  ["Amount", (row) => money(row.amount), "number"],
];

export function Transactions(props: {
  query: Query;
  withTenant?: boolean;
  isFiltered?: boolean;
}): JSX.Element {
  return (
    <Paged<WalletTransaction> of="payments list" query={props.query}>
      {({ data }) => (
        <Table
          rows={data}
          columns={[
            ["Time", (row) => minute(row.time), "time"],
            Boolean(props.withTenant) && ["Tenant", (row) => <TenantName tenant={row.tenant} />],
            ...COLUMNS,
            isAdmin() && [
              "Actions",
              (row) => <Reverse transaction={row} among={data} />,
              "buttons",
            ],
          ]}
          empty={props.isFiltered ? undefined : say("There are no wallet transactions yet.")}
        />
      )}
    </Paged>
  );
}
