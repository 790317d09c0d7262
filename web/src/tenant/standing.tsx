/** Whether a tenant may run, and where its money stands. */

import type { JSX } from "preact";
import { route, type Rows } from "../api/client";
import { LIVE_MS, useLoad, type Load } from "../api/load";
import type { Wallet } from "../api/rows";
import { money, number } from "../base/format";
import { Figure, toneOf } from "../parts/layout";
import { say, term, type Phrase } from "../words/say";

export function useWallet(tenant: string, pauseMs = LIVE_MS): Load<Rows<Wallet>> {
  return useLoad<Wallet>(route(["wallets"], { tenant }), pauseMs);
}

const WARNINGS = new Map<string, Phrase>([
  [
    "frozen",
    "Your account is frozen, and cannot start new work. What still runs is still billed. If this use is not yours, revoke your keys now. Your provider can lift the freeze.",
  ],
  ["no_funds", "Your balance has run out, so you cannot start new work. A top-up lifts this."],
  ["over_budget", "You have spent this month's budget, so you cannot start new work."],
  ["grace", "Your balance has run out. Top up now, or your work will be suspended."],
  ["low_balance", "Your balance is running low."],
  ["near_budget", "You have spent most of this month's budget."],
]);

export function StandingBanner({ tenant }: { tenant: string }): JSX.Element | null {
  const state = useWallet(tenant, 3 * LIVE_MS).reply?.data[0]?.state ?? "";
  const warning = WARNINGS.get(state);
  return warning ? (
    <div class={`banner standing ${toneOf(state)}`} role="alert">
      <p>
        <strong>{term(state)}</strong> {say(warning)}
      </p>
    </div>
  ) : null;
}

function timeLeft({ hours_left }: Wallet): string {
  return hours_left === null
    ? say("Nothing is using it up now")
    : say("Lasts {hours} hours at this rate", { hours: number(hours_left, 1) });
}

export function WalletFigures({ wallet }: { wallet: Wallet }): JSX.Element {
  return (
    <div class="figures">
      <Figure label="Spend this month" value={money(wallet.spent)} isProvisional>
        {wallet.budget
          ? say("With tax, of a budget of {budget}", { budget: money(wallet.budget) })
          : say("With tax. It can change until it is invoiced")}
      </Figure>
      <Figure label="Per hour now" value={money(wallet.burn_per_hour)} />
      {wallet.prepaid === "yes" && (
        <Figure label="Balance" value={money(wallet.balance)}>
          {timeLeft(wallet)}
        </Figure>
      )}
      <Figure label="Due" value={money(wallet.due)}>
        {say("Open on issued invoices")}
      </Figure>
    </div>
  );
}
