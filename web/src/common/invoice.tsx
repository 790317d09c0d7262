/** One invoice, correction or draft. Each line links to its breakdown. */

import type { JSX } from "preact";
import { route } from "../api/declarations";
import { useLoad } from "../api/load";
import type { Invoice, InvoiceLine } from "../api/rows";
import { isTimed, minute, money, quantity, rate } from "../base/format";
import { linkTo } from "../base/place";
import { isOperator, language } from "../base/viewer";
import { Action, Download } from "../parts/actions";
import { chosen } from "../parts/filters";
import { Badge, Facts, Heading, Panel } from "../parts/layout";
import { Message } from "../parts/message";
import { TenantName } from "../parts/links";
import { Loaded } from "../parts/states";
import { Table, type Column } from "../parts/table";
import { say, term } from "../words/say";
import {
  Causes,
  documentQuery,
  documentTitle,
  fileStem,
  lineLink,
  LineView,
  priceOf,
} from "./breakdown";
import { causesOf, OtherDocuments, Payments } from "./invoice_history";

type Shown = Invoice & { includes_tax: boolean; tenant_language: string };

const APPROVABLE = ["block.approval", "block.unexplained"];

const canBePaid = ({ number, total }: Invoice) => number !== null && Number(total) >= 0;

const isOfSessions = ({ unit }: InvoiceLine) => unit !== null && isTimed(unit);

/** A true-up or an adjustment has nothing to break down. */
function LineSource({ line }: { line: InvoiceLine }): JSX.Element | null {
  if (line.sku === null && line.meter !== "discount") return null;
  const label = isOfSessions(line) ? "Sessions" : line.sku ? "By API key" : "Breakdown";
  return <a href={lineLink(line.line)}>{say(label)}</a>;
}

const LINE_COLUMNS: Column<InvoiceLine>[] = [
  [
    "Meter",
    (line) => (
      <span>
        {term(line.meter)} <small>{line.note}</small>
      </span>
    ),
  ],
  ["SKU", (line) => line.sku],
  ["Quantity", (line) => line.quantity && quantity(line.quantity, line.unit, 4), "number"],
  ["Price", priceOf, "number"],
  ["Breakdown", (line) => <LineSource line={line} />],
  ["Amount", (line) => money(line.amount), "number"],
];

function HoldBanner({ invoice }: { invoice: Invoice }): JSX.Element | null {
  const { tenant, period, total, block, finding, reason } = invoice;
  if (!isOperator() && invoice.status === "held")
    return (
      <p class="banner warning">
        {say(
          "This document is on hold while your provider checks it. It has not been issued, and nothing is due on it.",
        )}
      </p>
    );
  if (!block) return null;
  return (
    <div class="banner warning">
      <p>
        <strong>{term("held")}</strong>{" "}
        <Message text={reason ?? ""} known={{ tenant, period, total }} />
      </p>
      {finding && (
        <a class="button" href={linkTo(["findings", finding])}>
          {say("Review the finding")}
        </a>
      )}
      {block.includes("price") && (
        <a class="button" href={linkTo(["prices"])}>
          {say("Prices")}
        </a>
      )}
      {!APPROVABLE.includes(block) && (
        <Action
          of="reconcile"
          label="Check again"
          about={say("This reconciles, and issues the documents that nothing holds any longer.")}
          fields={[]}
        />
      )}
      {APPROVABLE.includes(block) && (
        <Action
          of="invoices approve"
          label="Approve"
          style="primary"
          about={say("This issues the correction, for {total}.", { total: money(total) })}
          given={{ tenant, period, total }}
          fields={[]}
        />
      )}
    </div>
  );
}

function Files({ invoice }: { invoice: Shown }): JSX.Element {
  const { number } = invoice;
  const name = fileStem(invoice);
  const url = (command: string, query = {}) =>
    route(command, { ...documentQuery(invoice), ...query });
  // An operator sends the PDF on, so it is in the tenant's language and not the reader's.
  const pdfLanguage = isOperator() ? invoice.tenant_language : language.value;
  return (
    <>
      <Download
        label="PDF"
        url={url("invoices pdf", { language: pdfLanguage })}
        fileName={`${name}.pdf`}
      />
      <Download
        label="CSV by session"
        url={url("invoices breakdown", { format: "csv", bom: true })}
        fileName={`${name}.csv`}
      />
      {invoice.kind === "invoice" && (
        <Download
          label="Statement"
          url={url("invoices statement", { format: "csv", bom: true })}
          fileName={`${name}-statement.csv`}
        />
      )}
      {number && <Download label="Proof" url={url("invoices proof")} fileName={`${name}.proof`} />}
      {invoice.status !== "void" && (
        <Action
          of="adjustments add"
          about={say(
            "A negative amount is a credit. If the month is invoiced, this issues a credit or debit note.",
          )}
          given={{ tenant: invoice.tenant, period: invoice.period }}
          fields={["amount", { name: "reason", label: "Reason, which the tenant reads" }]}
        />
      )}
      {number && invoice.kind === "invoice" && invoice.status !== "void" && (
        <Action
          of="invoices void"
          label="Void the invoice"
          style="danger"
          about={say(
            "This issues a credit note for the invoice and all its corrections. What was paid is reserved for the new invoice, which is issued when you close the month again.",
          )}
          given={{ number }}
          fields={[{ name: "reason", label: "Reason, which the tenant reads" }]}
        />
      )}
    </>
  );
}

function Totals({ invoice }: { invoice: Shown }): JSX.Element {
  const isPayable = canBePaid(invoice);
  return (
    <div class="totals">
      <Facts
        of={[
          ["Subtotal", money(invoice.subtotal)],
          [
            "Tax",
            <>
              <small>{rate(invoice.tax_rate)}</small> {money(invoice.tax)}
            </>,
          ],
          ["Total", <strong key="total">{money(invoice.total)}</strong>],
          ["Paid", isPayable && money(invoice.paid)],
          ["Credited", Number(invoice.credited) ? money(invoice.credited) : null],
          ["Due", isPayable && money(invoice.due)],
          [
            "Reserved for the new invoice",
            Number(invoice.reserved) ? money(invoice.reserved) : null,
          ],
        ]}
      />
    </div>
  );
}

const documentLink = (number: string | null) =>
  number && <a href={linkTo(["invoices", number])}>{number}</a>;

function Document({ invoice, lines }: { invoice: Shown; lines: InvoiceLine[] }): JSX.Element {
  const { number } = invoice;
  return (
    <>
      <Heading
        title={documentTitle(invoice)}
        above={[linkTo(["invoices"]), say("Invoices")]}
        badges={<Badge code={invoice.status === "draft" ? "provisional" : invoice.status} />}
      >
        <Files invoice={invoice} />
      </Heading>
      <HoldBanner invoice={invoice} />
      {invoice.voided_by && (
        <p class="banner warning">
          {say(
            "This document is void, and nothing is due on it. What was paid counts toward the invoice that replaces it.",
          )}
        </p>
      )}
      <Panel>
        <Facts
          of={[
            ["Tenant", <TenantName key="tenant" tenant={invoice.tenant} name={invoice.name} />],
            [
              "Month",
              <>
                {invoice.period}{" "}
                <small>
                  {minute(invoice.start)} – {minute(invoice.end)}
                </small>
              </>,
            ],
            ["Issued", invoice.issued && minute(invoice.issued)],
            ["Due by", invoice.due_date],
            ["Voided by", documentLink(invoice.voided_by)],
            ["Replaces", documentLink(invoice.replaces)],
            ["Corrects", documentLink(invoice.corrects)],
            ["Cause", causesOf(invoice)],
            [invoice.cause === "void" ? "Reason" : "Basis", invoice.evidence],
          ]}
        />
      </Panel>
      <Panel title={say("Lines")} hint={invoice.includes_tax && say("The lines include tax.")}>
        <Table
          rows={lines}
          columns={LINE_COLUMNS}
          empty={say("There is no usage in this period.")}
        />
        <Totals invoice={invoice} />
      </Panel>
      {invoice.corrects && lines.length > 0 && <Causes invoice={invoice} />}
      {canBePaid(invoice) && <Payments invoice={invoice} />}
      <OtherDocuments invoice={invoice} />
      {number && (
        <p class="hint">
          {say(
            "The proof file contains the signed evidence. This command recalculates every amount from it, without a server:",
          )}{" "}
          <code>gpumeter proofs verify {number}.proof</code>
        </p>
      )}
    </>
  );
}

export function InvoiceView({ id }: { id: string }): JSX.Element {
  const url = route("invoices show", {
    number: id,
    ...chosen("tenant", "period"),
    language: language.value,
  });
  return (
    <Loaded from={useLoad<InvoiceLine, { document: Shown }>(url)}>
      {({ data, document }) => {
        const line = data.find((each) => String(each.line) === chosen("line").line);
        return line ? (
          <LineView invoice={document} line={line} />
        ) : (
          <Document invoice={document} lines={data} />
        );
      }}
    </Loaded>
  );
}
