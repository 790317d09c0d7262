import type { JSX } from "preact";
import type { Decimal, WalletTransaction } from "../api/rows";
import { minute, money } from "../base/format";
import { linkTo } from "../base/place";
import { isAdmin, isOperator } from "../base/viewer";
import { Action } from "../parts/actions";
import { Facts, Panel } from "../parts/layout";
import { Empty, Loaded, LoadedRow } from "../parts/states";
import { List, type Column } from "../parts/table";
import { say, term } from "../words/say";
import { StatusBanners, useAccountStatus, useWallet, WalletFigures } from "./account_status";
import { ExposureLimitPanel } from "./exposure_limit";
import { StatusText } from "./status_text";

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
  ["Starts", (row) => row.starts && minute(row.starts), "time"],
  ["Expires", (row) => row.expires && minute(row.expires), "time"],
  ["Comment", (row) => row.note],
  ["Amount", (row) => money(row.amount), "number"],
];

function MoneyActions({
  tenant,
  refundable,
}: {
  tenant: string;
  refundable: Decimal;
}): JSX.Element {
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
        fields={["amount", "id", "comment", "starts", "expires"]}
      />
      <Action
        of="wallets refund"
        about={say("Cash that you have paid back. At most {amount} can be refunded now.", {
          amount: money(refundable),
        })}
        given={{ tenant }}
      />
    </>
  );
}

interface Adjustment {
  period: string;
  amount: Decimal;
  added: string;
  reason: string;
}

function Adjustments({ tenant }: { tenant: string }): JSX.Element {
  return (
    <Panel
      title={say("Adjustments")}
      actions={
        <Action
          of="adjustments add"
          about={say(
            "A charge, or a credit if it is negative, on one month's bill. The tenant reads the reason.",
          )}
          given={{ tenant }}
        />
      }
    >
      <List<Adjustment>
        of="adjustments list"
        name="adjustments"
        query={{ tenant }}
        columns={[
          ["Time", (row) => minute(row.added), "time"],
          ["Month", (row) => row.period],
          ["Reason", (row) => row.reason, "wide"],
          ["Amount", (row) => money(row.amount), "number"],
        ]}
        empty="There are no adjustments."
      />
    </Panel>
  );
}

/** A tenant has its banners above every page already. */
function StatusPanel({ tenant }: { tenant: string }): JSX.Element {
  return (
    <Panel title={say(isOperator() ? "What the portal tells this tenant" : "How to pay")}>
      <Loaded from={useAccountStatus(tenant)}>
        {(status) =>
          !isOperator() ? (
            <p class="help">
              <StatusText text={status.how_to_pay} />
            </p>
          ) : status.data.length > 0 ? (
            <StatusBanners status={status} />
          ) : (
            <Empty>{say("The account has no warning, and nothing is due.")}</Empty>
          )
        }
      </Loaded>
    </Panel>
  );
}

export function BalanceSection({ tenant }: { tenant: string }): JSX.Element {
  return (
    <>
      <LoadedRow from={useWallet(tenant)}>
        {(wallet) => (
          <>
            <WalletFigures wallet={wallet} />
            <StatusPanel tenant={tenant} />
            <Panel
              title={say("Wallet")}
              actions={<MoneyActions tenant={tenant} refundable={wallet.refundable} />}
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
                  ["Less credit that has not started", money(wallet.upcoming)],
                  ["Balance", money(wallet.balance)],
                ]}
              />
            </Panel>
          </>
        )}
      </LoadedRow>
      <ExposureLimitPanel tenant={tenant} />
      <Panel title={say("Wallet transactions")}>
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
      <Adjustments tenant={tenant} />
    </>
  );
}
