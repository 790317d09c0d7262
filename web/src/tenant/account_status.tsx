/** A tenant's account status, spending and balance. */

import type { JSX } from "preact";
import { type Rows } from "../api/client";
import { route } from "../api/declarations";
import { LIVE_MS, useLoad, type Load } from "../api/load";
import type { Wallet } from "../api/rows";
import { minute, money, number } from "../base/format";
import { language, zone } from "../base/viewer";
import { Figure, toneOf } from "../parts/layout";
import { Failure } from "../parts/states";
import { say, term } from "../words/say";
import { StatusText } from "./status_text";

export function useWallet(tenant: string, pauseMs = LIVE_MS): Load<Rows<Wallet>> {
  return useLoad<Wallet>(route("wallets list", { tenant }), pauseMs);
}

interface StatusItem {
  state: string;
  text: string;
}

type AccountStatus = Rows<StatusItem> & { help: string; how_to_pay: string };

export function useAccountStatus(tenant: string): Load<AccountStatus> {
  const query = { tenant, language: language.value, timezone: zone.value };
  return useLoad<StatusItem, AccountStatus>(route("tenants status", query), 3 * LIVE_MS);
}

/** The last banner also says how to pay and whom to ask. */
export function StatusBanners({ status }: { status: AccountStatus }): JSX.Element {
  return (
    <>
      {status.data.map(({ state, text }, index) => {
        const [first, ...rest] = text.split("\n");
        const tone = toneOf(state);
        return (
          <div
            key={`${state} ${index}`}
            class={`banner account-status ${tone}`}
            role={tone === "plain" ? "status" : "alert"}
          >
            <p>
              <strong>{term(state)}</strong> {first}
            </p>
            {rest.length > 0 && <p>{rest.join(language.value === "zh" ? "" : " ")}</p>}
            {index === status.data.length - 1 && (
              <p class="help">
                <StatusText text={status.help} />
              </p>
            )}
          </div>
        );
      })}
    </>
  );
}

/** A failure that may pass is left to the page below, which will have one too. */
export function AccountStatusBanner({ tenant }: { tenant: string }): JSX.Element | null {
  const { reply, problem } = useAccountStatus(tenant);
  if (reply) return <StatusBanners status={reply} />;
  return problem?.status === 400 ? <Failure problem={problem} /> : null;
}

function timeLeft({ hours_left, runs_out, balance, due, true_up }: Wallet): string {
  if (hours_left === null) return say("Nothing is being spent right now");
  if (Number(balance) <= 0) return say("Nothing is left");
  if (Number(balance) <= Number(due)) return say("Nothing is left after what is due");
  const hours = number(hours_left, 1);
  const lasts =
    Number(true_up) > 0
      ? say("Lasts {hours} hours, counting a true-up that is {amount} so far", {
          hours,
          amount: money(true_up),
        })
      : Number(due) > 0
        ? say("Lasts {hours} hours at this rate, after what is due", { hours })
        : say("Lasts {hours} hours at this rate", { hours });
  return runs_out ? say("{lasts}: until {time}", { lasts, time: minute(runs_out) }) : lasts;
}

export function WalletFigures({ wallet }: { wallet: Wallet }): JSX.Element {
  return (
    <div class="figures">
      <Figure label="Spend this month" value={money(wallet.spent)} isProvisional>
        {wallet.budget
          ? say("Including tax. The monthly budget is {budget}", { budget: money(wallet.budget) })
          : say("Including tax. The amount can change until it is invoiced")}
      </Figure>
      <Figure label="Current hourly spend" value={money(wallet.burn_per_hour)} />
      {wallet.prepaid === "yes" && (
        <Figure label="Balance" value={money(wallet.balance)}>
          {timeLeft(wallet)}
        </Figure>
      )}
      <Figure label="Due" value={money(wallet.due)}>
        {say("Unpaid on issued invoices")}
      </Figure>
    </div>
  );
}
