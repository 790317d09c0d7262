/** The page that shows what a command shows, for the commands that the server's messages name. */

import type { Query } from "../base/place";

type Page = [segments: string[], query?: Query];

export const PAGES: Record<string, ((values: Record<string, string>) => Page) | undefined> = {
  "adjustments list": (values) => [["adjustments"], values],
  "audit list": (values) => [["audit"], values],
  "baselines list": () => [["baselines"]],
  "batches count": () => [["batches"]],
  "bursts list": () => [["bursts"]],
  "conflicts list": () => [["conflicts"]],
  "counters list": () => [["counters"]],
  "gaps list": () => [["gaps"]],
  "late-data list": () => [["late-data"]],
  "leases list": (values) => [["leases"], values],
  "allocations list": (values) => [["allocations"], values],
  "mismatches list": (values) => [["mismatches"], values],
  "signing-keys list": () => [["signing-keys"]],
  "changes list": () => [["changes"]],
  "credentials list": () => [["credentials"]],
  "findings list": (values) => [["findings"], values],
  "findings show": ({ id = "" }) => [["findings", id]],
  "gpus list": (values) => [[], values],
  "invoices drafts": (values) => [["drafts"], values],
  "invoices list": (values) => [["invoices"], values],
  "invoices overdue": (values) => [["overdue"], values],
  "invoices show": ({ number = "" }) => [["invoices", number]],
  "ledger balances": (values) => [["ledger-balances"], values],
  "ledger list": (values) => [["ledger"], values],
  "nodes list": () => [["nodes"]],
  "payments list": (values) => [["payments"], values],
  "prices list": () => [["prices"]],
  "questions list": () => [["findings"]],
  "reconciliations list": () => [["reconciliations"]],
  "reconciliations show": ({ id = "" }) => [["reconciliations", id]],
  "refusals list": () => [["refusals"]],
  "rules list": () => [["rules"]],
  "tenants list": () => [["tenants"]],
  "wallets list": () => [["tenants"]],
};
