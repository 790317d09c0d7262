/** A tenant's account status, spending and balance. */

import type { JSX } from "preact";
import { type Rows } from "../api/client";
import { route } from "../api/declarations";
import { LIVE_MS, useLoad, type Load } from "../api/load";
import type { Wallet } from "../api/rows";
import { money, number } from "../base/format";
import { Figure, toneOf } from "../parts/layout";
import { say, term, type Phrase } from "../words/say";

export function useWallet(tenant: string, pauseMs = LIVE_MS): Load<Rows<Wallet>> {
  return useLoad<Wallet>(route("wallets list", { tenant }), pauseMs);
}

const WARNINGS = new Map<string, Phrase>([
  [
    "frozen",
    "Your account is frozen, so you cannot start new work. Work that is still running is billed. If this usage is not yours, revoke your API keys now. Contact your provider to end the freeze.",
  ],
  ["no_funds", "Your balance has run out, so you cannot start new work. Top up to resume."],
  ["over_budget", "You have spent this month's budget, so you cannot start new work."],
  ["grace", "Your balance has run out. Top up now, or your work will be suspended."],
  ["low_balance", "Your balance is running low."],
  ["near_budget", "You have spent most of this month's budget."],
]);

export function AccountStatusBanner({ tenant }: { tenant: string }): JSX.Element | null {
  const state = useWallet(tenant, 3 * LIVE_MS).reply?.data[0]?.state ?? "";
  const warning = WARNINGS.get(state);
  return warning ? (
    <div class={`banner account-status ${toneOf(state)}`} role="alert">
      <p>
        <strong>{term(state)}</strong> {say(warning)}
      </p>
    </div>
  ) : null;
}

function timeLeft({ hours_left, balance, due, true_up }: Wallet): string {
  if (hours_left === null) return say("Nothing is being spent right now");
  const hours = number(hours_left, 1);
  if (Number(balance) <= 0) return say("Nothing is left");
  if (Number(balance) <= Number(due)) return say("Nothing is left after what is due");
  if (Number(true_up) > 0) {
    return say("Lasts {hours} hours, counting a true-up that is {amount} so far", {
      hours,
      amount: money(true_up),
    });
  }
  return Number(due) > 0
    ? say("Lasts {hours} hours at this rate, after what is due", { hours })
    : say("Lasts {hours} hours at this rate", { hours });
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
