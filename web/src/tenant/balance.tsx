import type { JSX } from "preact";
import type { WalletTransaction } from "../api/rows";
import { minute, money } from "../base/format";
import { linkTo } from "../base/place";
import { isAdmin } from "../base/viewer";
import { Action } from "../parts/actions";
import { Facts, Panel } from "../parts/layout";
import { LoadedRow } from "../parts/states";
import { List, type Column } from "../parts/table";
import { say, term } from "../words/say";
import { useWallet, WalletFigures } from "./account_status";

/** It comes from the transaction's number, so a second press adds nothing. */
export const reversalId = ({ number }: WalletTransaction): string => `reversal of ${number}`;

export function Reverse({ transaction }: { transaction: WalletTransaction }): JSX.Element | null {
  const { kind, tenant, document, amount } = transaction;
  if (!["payment", "top_up"].includes(kind) || Number(amount) <= 0) return null;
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
        id: reversalId(transaction),
      }}
      fields={["time", "comment"]}
    />
  );
}

export const TRANSACTION_COLUMNS: Column<WalletTransaction>[] = [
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
  ["Comment", (row) => row.note],
  ["Amount", (row) => money(row.amount), "number"],
];

function MoneyActions({ tenant }: { tenant: string }): JSX.Element {
  return (
    <>
      <Action
        of="wallets top-up"
        label="Record a top-up"
        about={say("Money that the tenant has paid in advance.")}
        given={{ tenant }}
      />
      <Action
        of="wallets grant"
        label="Grant credit"
        about={say("Granted credit pays for usage, and cannot be refunded.")}
        given={{ tenant }}
        fields={["amount", "id", "comment", "expires"]}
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
              hint={
                wallet.prepaid === "no" &&
                say("This account is postpaid, so a negative balance does not suspend it.")
              }
            >
              <Facts
                of={[
                  ["Cash and credit", money(wallet.ledger)],
                  ["Less usage not yet invoiced", money(wallet.unbilled)],
                  ["Less expired credit", money(wallet.expired)],
                  ["Balance", money(wallet.balance)],
                ]}
              />
            </Panel>
          </>
        )}
      </LoadedRow>
      <Panel title={say("Wallet transactions")} actions={<MoneyActions tenant={tenant} />}>
        <List<WalletTransaction>
          of="payments list"
          query={{ tenant }}
          columns={[
            ...TRANSACTION_COLUMNS,
            isAdmin() && ["Actions", (row) => <Reverse transaction={row} />, "buttons"],
          ]}
          empty="There are no wallet transactions yet."
        />
      </Panel>
    </>
  );
}
