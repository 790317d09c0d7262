import type { JSX } from "preact";
import type { Decimal } from "../api/rows";
import { minute, money } from "../base/format";
import { isOperator } from "../base/viewer";
import { Transactions } from "../common/transactions";
import { Action } from "../parts/actions";
import { Facts, Panel } from "../parts/layout";
import { Empty, Loaded, LoadedRow } from "../parts/states";
import { List } from "../parts/table";
import { say } from "../words/say";
import { StatusBanners, useAccountStatus, useWallet, WalletFigures } from "./account_status";
import { ExposureLimitPanel } from "./exposure_limit";
import { StatusText } from "./status_text";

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
        <Transactions query={{ tenant }} />
      </Panel>
      <Adjustments tenant={tenant} />
    </>
  );
}
