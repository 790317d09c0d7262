import type { JSX } from "preact";
import type { Payment } from "../api/rows";
import { minute, money } from "../base/format";
import { linkTo } from "../base/place";
import { Action, type Field } from "../parts/actions";
import { Facts, Panel } from "../parts/layout";
import { LoadedRow } from "../parts/states";
import { List, type Column } from "../parts/table";
import { say, term } from "../words/say";
import { useWallet, WalletFigures } from "./standing";

export const PAYMENT_FIELDS: Field[] = [
  { name: "amount", label: "Amount", isRequired: true },
  { name: "id", label: "Reference; a repeat of it adds nothing", isRequired: true },
  { name: "note", label: "Note" },
];

const COLUMNS: Column<Payment>[] = [
  ["Time", (row) => minute(row.time), "time"],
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
  ["Reference", (row) => row.id],
  ["Expires", (row) => row.expires && minute(row.expires), "time"],
  ["Note", (row) => row.note],
  ["Amount", (row) => money(row.amount), "number"],
];

function MoneyActions({ tenant }: { tenant: string }): JSX.Element {
  const expiry: Field = { name: "expires", label: "Expires", type: "date" };
  return (
    <>
      <Action
        label="Record a top-up"
        about={say("Money that the tenant has paid in advance.")}
        to={["top-ups"]}
        query={{ tenant }}
        fields={PAYMENT_FIELDS}
      />
      <Action
        label="Grant credit"
        about={say("It pays for usage, and is never paid out.")}
        to={["grants"]}
        query={{ tenant }}
        fields={[...PAYMENT_FIELDS, expiry]}
      />
    </>
  );
}

export function BalanceSection({ tenant }: { tenant: string }): JSX.Element {
  return (
    <>
      <LoadedRow from={useWallet(tenant)}>
        {(wallet) => (
          <>
            <WalletFigures wallet={wallet} />
            <Panel
              title={say("Wallet")}
              note={
                wallet.prepaid === "no" &&
                say("This account pays afterwards, so a balance below zero stops nothing.")
              }
            >
              <Facts
                of={[
                  ["Cash and credit", money(wallet.ledger)],
                  ["Less what is not invoiced yet", money(wallet.unbilled)],
                  ["Less expired credit", money(wallet.expired)],
                  ["Balance", money(wallet.balance)],
                ]}
              />
            </Panel>
          </>
        )}
      </LoadedRow>
      <Panel title={say("Payments")} actions={<MoneyActions tenant={tenant} />}>
        <List
          from={["payments"]}
          query={{ tenant }}
          columns={COLUMNS}
          empty="No money has moved yet."
        />
      </Panel>
    </>
  );
}
