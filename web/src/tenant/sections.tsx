/** The views of one tenant, which the portal and the console share. */

import type { JSX } from "preact";
import { TenantInvoices } from "../common/invoices";
import type { Phrase } from "../words/say";
import { BalanceSection } from "./balance";
import { LimitsSection } from "./limits";
import { SessionSection } from "./session";
import { SessionsSection } from "./sessions";
import { TokensSection } from "./tokens";
import { UsageSection } from "./usage";

export const TENANT_TABS: [segment: string, label: Phrase, command: string][] = [
  ["", "Usage", "usage"],
  ["sessions", "Sessions", "sessions list"],
  ["tokens", "Tokens", "events sum"],
  ["balance", "Balance", "wallets list"],
  ["limits", "Limits", "budgets list"],
  ["invoices", "Invoices", "invoices list"],
];

export function tenantSection(
  tenant: string,
  [tab = "", ...rest]: string[],
): JSX.Element | undefined {
  if (rest.length > 0)
    // A session's id may have slashes, which a link from elsewhere may not escape.
    return tab === "sessions" ? (
      <SessionSection tenant={tenant} session={rest.join("/")} />
    ) : undefined;
  const Section = new Map([
    ["", UsageSection],
    ["sessions", SessionsSection],
    ["tokens", TokensSection],
    ["balance", BalanceSection],
    ["limits", LimitsSection],
    ["invoices", TenantInvoices],
  ]).get(tab);
  return Section && <Section tenant={tenant} />;
}
