/** What a change would do, shown before it is made. */

import type { JSX } from "preact";
import type { DryRun, MonthEffect } from "../api/rows";
import { money, number } from "../base/format";
import { Message } from "../parts/message";
import { Table, type Column } from "../parts/table";
import { say } from "../words/say";

const SHOWN_MAX = 10;

const isInvoiced = (row: MonthEffect) => row.invoiced === "yes";

const COLUMNS: Column<MonthEffect>[] = [
  ["Tenant", (row) => row.tenant],
  [
    "Month",
    (row) => (
      <span>
        {row.period} <small>{isInvoiced(row) && say("invoiced")}</small>
      </span>
    ),
    "time",
  ],
  ["Total before", (row) => money(row.before), "number"],
  [
    "Total after",
    (row) => (
      <span>
        <small>{row.note && say("on hold")}</small> {money(row.after)}
      </span>
    ),
    "number",
  ],
];

const firstOf = (names: string[]) =>
  names.slice(0, SHOWN_MAX).join(", ") + (names[SHOWN_MAX] ? ", …" : "");

function warningsOf({ data, suspended, suspended_labels, cautions }: DryRun): string[] {
  const invoiced = data.filter(isInvoiced).length;
  return [
    invoiced > 0 && say("Invoiced months that would change: {count}.", { count: number(invoiced) }),
    cautions.factor &&
      say(
        "An invoiced total would change by a factor of {factor} or more. Check the decimal points and the dates.",
        { factor: cautions.factor },
      ),
    suspended.length > 0 &&
      say("Tenants that would be suspended: {count} ({tenants}).", {
        count: number(suspended.length),
        tenants: firstOf(suspended),
      }),
    suspended_labels.length > 0 &&
      say("API keys, projects and users that would be suspended: {labels}.", {
        labels: firstOf(suspended_labels.map(({ tenant, label }) => `${label} (${tenant})`)),
      }),
    cautions.unpriced &&
      say("From then, {usage} would have no price, and invoices with it would go on hold.", {
        usage: cautions.unpriced,
      }),
    cautions.no_issuer &&
      say(
        "These invoices would have nothing under “From”, and an issued invoice can never change. Cancel, and name the issuer on the overview first.",
      ),
    cautions.excess &&
      say("This is {excess} more than is due. The excess would go into the wallet.", {
        excess: money(cautions.excess),
      }),
  ].filter((warning) => typeof warning === "string");
}

export function DryRunSummary({ of, dryRun }: { of: string; dryRun: DryRun }): JSX.Element {
  const { data } = dryRun;
  const rows = [...data.filter(isInvoiced), ...data.filter((row) => !isInvoiced(row))];
  return (
    <>
      <div class="banner warning" role="alert">
        <p>
          <strong>{say("Nothing has been changed yet.")}</strong> {warningsOf(dryRun).join(" ")}
        </p>
      </div>
      {dryRun.command_messages.length > 0 && (
        <div class="messages">
          <p class="hint">{say("If you go on, the result will be:")}</p>
          {dryRun.command_messages.slice(0, SHOWN_MAX).map((text) => (
            <p key={text}>
              <Message text={text} of={of} isPlain />
            </p>
          ))}
        </div>
      )}
      {rows.length > 0 && <Table rows={rows.slice(0, SHOWN_MAX)} columns={COLUMNS} />}
      {rows.length > SHOWN_MAX && (
        <p>{say("And {count} more.", { count: number(rows.length - SHOWN_MAX) })}</p>
      )}
    </>
  );
}
